package casefiles_test

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/casefiles"
)

type files map[string]string

func (f files) save(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range f {
		path := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o750), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func read(t *testing.T, dir string) ([]api.Case, error) {
	policy := buildgate.DefaultPolicy()
	policy.MaxTotalBytes = 100
	set, err := casefiles.Among(t.Context(), []string{dir})
	if err := cmp.Or(err, set.CheckPartners()); err != nil {
		return nil, err
	}
	return set.Read(policy)
}

func TestACaseIsTheSameHoweverItWasSaved(t *testing.T) {
	for _, saved := range []string{
		"é\n2\n", "é\r\n2\r\n", "é\r\r\n2\r\r\n", "\uFEFFé\r\n2\n", "é\r\n2\r\n\x1a",
		"\xff\xfe\xe9\x00\r\x00\n\x002\x00\n\x00", "\xfe\xff\x00\xe9\x00\n\x002\x00\n",
	} {
		cases, err := read(t, files{"a.IN": saved, "a.Out": saved}.save(t))
		if err != nil || len(cases) != 1 || cases[0].Stdin != "é\n2\n" || *cases[0].Expect.Stdout != "é\n2\n" {
			t.Errorf("%q gave %+v, %v", saved, cases, err)
		}
	}
}

func TestCasesAreInNaturalOrderAndIgnoredFilesCount(t *testing.T) {
	all := files{".gitignore": "*.out\nold/\n", "coverage.out": "", "._2.in": "\x00", "old/1.in": ""}
	want := []string{"2", "10", "set2/t9", "set2/t10", "set10/t1"}
	for _, name := range want {
		all[name+".in"], all[name+".out"] = "", ""
	}
	cases, err := read(t, all.save(t))
	var got []string
	for _, c := range cases {
		got = append(got, c.Name)
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAFileThatCannotBeACaseIsNamedWithTheCause(t *testing.T) {
	for want, all := range map[string]files{
		"2.in has no 2.out":           {"1.in": "", "1.out": "", "2.in": "", "2.ans": ""},
		"a/2.out has no a/2.in":       {"a/2.out": ""},
		"line 2 of 1.in is not UTF-8": {"1.in": "a\ncaf\xe9\n", "1.out": ""},
		"line 1 of 1.in is not UTF-8": {"1.in": "\uFEFFcaf\xe9\n", "1.out": ""},
		"1.out has NUL characters":    {"1.in": "", "1.out": "3\x00\n\x00"},
		"1.in ends its lines with CR": {"1.in": "1\r2\r", "1.out": ""},
		"larger than 100 bytes":       {"1.in": strings.Repeat("x", 60), "1.out": strings.Repeat("x", 60)},
	} {
		if _, err := read(t, all.save(t)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestALinkOutOfTheFolderIsNoCase(t *testing.T) {
	outside, dir := files{"private": "x"}.save(t), files{"1.out": ""}.save(t)
	if err := os.Symlink(filepath.Join(outside, "private"), filepath.Join(dir, "1.in")); err != nil {
		t.Fatal(err)
	}
	if cases, err := read(t, dir); err == nil || !strings.Contains(err.Error(), "1.in") {
		t.Errorf("got %+v, %v", cases, err)
	}
}

func TestAProjectsOwnFilesAreNoCases(t *testing.T) {
	for names, want := range map[string]string{
		"MANIFEST.in config.h.in cmake/a.pc.in requirements/dev.in a.out": "none",
		"MANIFEST.in 1.in 1.out":    "cases",
		"1.in":                      "lone",
		"go.mod a_test.go notes.in": "none",
		"go.mod a_test.go testdata/a.in testdata/a.out":      "none",
		"go.mod main.go testdata/a.in testdata/a.out":        "cases",
		"go.mod a_test.go cases/a.in cases/a.out cases/b.in": "lone",
	} {
		all := files{}
		for name := range strings.FieldsSeq(names) {
			all[name] = ""
		}
		paths := []string{all.save(t)}
		set, err := casefiles.Among(t.Context(), paths)
		if err == nil {
			set, err = set.UnlessProjects(t.Context(), paths)
		}
		got := map[bool]string{true: "cases", false: "none"}[len(set.Files()) > 0]
		if set.CheckPartners() != nil {
			got = "lone"
		}
		if err != nil || got != want {
			t.Errorf("%s: got %s, %v", names, got, err)
		}
	}
}
