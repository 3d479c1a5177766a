package gcc

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

func jobOf(files map[string]string) *buildgate.Job {
	job := &buildgate.Job{Tests: &buildgate.Tests{Suite: &api.Suite{}}}
	for _, p := range slices.Sorted(maps.Keys(files)) {
		job.Files = append(job.Files, buildgate.NewFile(p, []byte(files[p])))
	}
	return job
}

func TestASuiteIsRunByTheToolThatHasTests(t *testing.T) {
	for _, c := range []struct {
		files map[string]string
		want  project
	}{
		{map[string]string{"a.c": "", cmakeLists: "enable_testing()", "Makefile": "test:"}, project{cmake: cmakeLists}},
		{map[string]string{"a.c": "", cmakeLists: "# enable_testing()", "Makefile": "\uFEFFall test: a\r\n"}, project{makefile: "Makefile", goal: "test"}},
		{map[string]string{"a.c": "", "Makefile": "test := 1\n.PHONY: test\ncheck::\n"}, project{makefile: "Makefile", goal: "check"}},
		{map[string]string{"a.c": "", "Makefile": "unit-test:\n"}, project{}},
		{map[string]string{"p/src/a.c": "", "p/" + cmakeLists: "", "p/src/" + cmakeLists: ""}, project{cmake: "p/" + cmakeLists}},
		{map[string]string{"a.c": "", "vendor/b.c": "", "vendor/" + cmakeLists: ""}, project{}},
	} {
		if got := projectOf(jobOf(c.files)); got != c.want {
			t.Errorf("%q: got %+v", c.files, got)
		}
	}
}

func TestOnlyFlagsThatSayHowASourceReadsAreBelieved(t *testing.T) {
	for script, want := range map[string]string{
		`cc -I inc -D'A="b c"' -std=c99 -Wall -o t.c a.c`:                                         `/w/a.c false [-I/w/inc -DA="b c" -std=c99 -Wall]`,
		"cc -fplugin=./p.so -wrapper true -B. -specs=s @more -Wp,-E -fpreprocessed -### a.c":      "/w/a.c false []",
		"cd t && ccache /usr/bin/g++-16 \\\n -isystem../x a.c; ./a.out":                           "/w/t/a.c true [-isystem/w/x]",
		"make[1]: Entering directory '/w/s'\ngcc a.c\nmake[1]: Leaving directory '/w/s'\ncc b.cc": "/w/s/a.c false [] /w/b.cc true []",
		"echo cc a.c\ngcc -MM a.c\ncp a.c b.c":                                                    "",
	} {
		var got []string
		for _, c := range commandsIn(script, "/w") {
			got = append(got, fmt.Sprint(c.source, " ", c.isCPP, " ", c.flags))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q", script, got)
		}
	}
}

func TestAnExitInTheMiddleOfAGoogleTestIsNoPass(t *testing.T) {
	const start = "[ RUN      ] A.B\n"
	for printed, want := range map[string]bool{"": false, start: true, start + "x[       OK ] A.B (0 ms)\n": false, start + "[       OK ] A.B\n" + start: true} {
		if leftEarly(printed) != want {
			t.Errorf("%q: got %t", printed, !want)
		}
	}
}
