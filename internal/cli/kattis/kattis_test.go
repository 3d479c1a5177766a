package kattis_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/kattis"
)

type files = map[string]string

const newer = "problem_format_version: 2025-09\n"

// read reads a package of four cases, with more files. A content that starts with an arrow makes a link.
func read(t *testing.T, more files) (api.Tests, error) {
	t.Helper()
	all := files{"problem.yaml": "", "data/invalid_input/1.in": ""}
	for _, name := range []string{"sample/1", "secret/a/1", "secret/a/2", "secret/b/1"} {
		all["data/"+name+".in"], all["data/"+name+".ans"] = "\ufeff1 2\r\n", "3\r\n"
	}
	maps.Copy(all, more)
	dir := t.TempDir()
	for name, content := range all {
		path := filepath.Join(dir, name)
		err := os.MkdirAll(filepath.Dir(path), 0o750)
		if target, isLink := strings.CutPrefix(content, "->"); err == nil && isLink {
			err = os.Symlink(target, path)
		} else if err == nil {
			err = os.WriteFile(path, []byte(content), 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	problem, err := kattis.Read(t.Context(), dir, buildgate.DefaultPolicy())
	return problem.Tests, err
}

func TestCasesAndLimitsAreRead(t *testing.T) {
	tests, err := read(t, files{"problem.yaml": "\ufefflimits:\r\n  memory: 512\r\n  output: 2\r\n", ".timelimit": "1.5\n", "data/secret/c": "->b"})
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(tests.CPUMS, tests.TimeoutMS, tests.MemoryMB, tests.OutputBytes, tests.StopOnFailure)
	for _, c := range tests.Cases {
		got += fmt.Sprint(" ", c.Name, " ", c.Hidden)
		if c.Stdin != "1 2\n" || *c.Expect.Stdout != "3\n" {
			t.Errorf("%+v", c)
		}
	}
	if got != "1500 4000 512 2097152 true sample/1 false secret/a/1 true secret/a/2 true secret/b/1 true secret/c/1 true" {
		t.Error(got)
	}
}

func judging(tests api.Tests) string {
	if c := tests.Checker; c != nil {
		var paths []string
		for _, f := range c.Files {
			paths = append(paths, f.Path)
		}
		return fmt.Sprint(paths, c.Args, c.Interactive)
	}
	text := fmt.Sprint(tests.Compare, " ", tests.IgnoreCase)
	if tests.Tolerance != nil {
		text += fmt.Sprint(" ", *tests.Tolerance)
	}
	return text
}

func TestTheValidatorFollowsThePackage(t *testing.T) {
	for want, more := range map[string]files{
		"tokens true":      {"output_validators/unused.py": "x"},
		"exact false":      {"problem.yaml": "validator_flags: case_sensitive space_change_sensitive"},
		"tokens true 0.01": {"problem.yaml": newer, "data/test_group.yaml": "output_validator_args: [float_tolerance, 1e-2]"},
		"[validator.py] [float_absolute_tolerance 1] false": {"data/testdata.yaml": "output_validator_flags: float_absolute_tolerance 1"},
		"[v.cc v.h] [x] false": {
			"problem.yaml": "validation: custom\nvalidator_flags: x", "output_validators/v/v.cc": "x", "output_validators/v/v.h": "x",
		},
		"[a.py b.py] [] true": {
			"problem.yaml": newer + "type: [pass-fail, interactive]", "output_validator/a.py": "x", "output_validator/b.py": "x", "data/secret/9.in": "",
		},
	} {
		if tests, err := read(t, more); err != nil || judging(tests) != want {
			t.Errorf("got %s, %v; want %s", judging(tests), err, want)
		}
	}
}

func TestScoresBecomeWeightsAndGroups(t *testing.T) {
	for want, more := range map[string]files{
		"1data 0data 0data 0data":                 {},
		"0sample 1 1 1":                           {"problem.yaml": "type: scoring"},
		"0sample 30secret/a 0secret/a 1":          {"problem.yaml": "type: scoring", "data/secret/a/testdata.yaml": "accept_score: 30\ngrader_flags: min"},
		"0sample 20secret/a 0secret/a 80secret/b": {"problem.yaml": newer + "type: scoring", "data/secret/a/test_group.yaml": "max_score: 20"},
		"0sample 25 25 50secret/b":                {"problem.yaml": newer + "type: scoring", "data/secret/a/testdata.yaml": "scoring: {aggregation: sum}"},
	} {
		tests, err := read(t, more)
		var got []string
		for _, c := range tests.Cases {
			got = append(got, fmt.Sprint(*c.Weight)+c.Group)
		}
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestWhatCannotBeJudgedIsRefusedByName(t *testing.T) {
	for want, more := range map[string]files{
		"problem.yaml: yaml":             {"problem.yaml": "limits: ["},
		`problem_format_version "2040"`:  {"problem.yaml": "problem_format_version: 2040"},
		`"multi-pass"`:                   {"problem.yaml": newer + "type: multi-pass"},
		"needs its own output validator": {"problem.yaml": "validation: custom"},
		`no flag "loose"`:                {"problem.yaml": "validator_flags: loose"},
		"followed by a number":           {"problem.yaml": "validator_flags: float_tolerance"},
		"different flags":                {"data/secret/b/testdata.yaml": "output_validator_flags: case_sensitive"},
		"has no 9.ans":                   {"data/secret/9.in": ""},
		"has no 9.in":                    {"data/secret/9.ans": ""},
		"escapes":                        {"data/secret/9.in": "->../../..", "data/secret/9.ans": ""},
		"too many levels":                {"data/secret/a/loop": "->."},
		"the folder include":             {"include/cpp/a.h": ""},
		`"unbounded"`:                    {"problem.yaml": newer + "type: scoring", "data/secret/test_group.yaml": "max_score: unbounded"},
	} {
		if _, err := read(t, more); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
