package gcc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

func read(source, printed string, exit int) (*build, string) {
	job := &buildgate.Job{Files: []buildgate.File{buildgate.NewFile("a.cpp", []byte(source)), buildgate.NewFile("shapes.h", nil)}}
	b := &build{Build: &kit.Build{Job: job, Imports: importsOf(job)}, language: CPP.Toolchain.(language).Basics}
	b.Exit = &exit
	b.noteDiagnostics(printed, "a.cpp")
	var all []string
	for _, d := range b.Diagnostics {
		all = append(all, fmt.Sprintf("%s %s %s:%d:%d %s|%s|%v", d.Severity, d.Code, d.Path, d.Line, d.Column, d.Message, d.Hint, d.Places()))
	}
	return b, strings.Join(all, "\n")
}

func TestADiagnosticIsPlacedInTheSubmission(t *testing.T) {
	for printed, want := range map[string]string{
		"./a.cpp: In function 'f':\n./a.cpp:1:8: error: bad [-fpermissive]":                                   "error -fpermissive a.cpp:1:5 bad||[]",
		"./a.cpp:1:1: error: ‘cout’ is unknown\n./a.cpp:1:1: note: include ‘<iostream>’":                      "error cpp a.cpp:1:1 'cout' is unknown|include '<iostream>'|[]",
		"./a.cpp:1:1: error: expected ';'\nfix-it:\"./a.cpp\":{1:1-1:1}:\";\"":                                `error cpp a.cpp:1:1 expected ';'|Insert ";".|[]`,
		"./a.cpp:1:1: error: twice\nshapes.h:3:2: note: first\n/usr/x.h:1:1: note: other":                     "error cpp a.cpp:1:1 twice||[{shapes.h 3 2  first false}]",
		"/usr/x.h:9:1:   required from 'g'\n./a.cpp:4:2:   required from here\n/usr/x.h:7:3: error: no match": "error cpp a.cpp:4:2 no match||[]",
		"In file included from /usr/y.h:1,\n                 from ./a.cpp:2:\n/usr/x.h:7:3: error: bad":       "error cpp a.cpp:2:0 bad||[]",
		"/usr/x.h:7:3: error: bad\n./a.cpp:5:1: note: in expansion of macro 'assert'":                         "error cpp a.cpp:5:1 bad||[]",
		"{standard input}:9: Error: oops":                                                                     "error cpp a.cpp:0:0 {standard input}:9: Error: oops||[]",
	} {
		if _, got := read("é😀 x", printed, 1); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", printed, got, want)
		}
	}
}

func TestTextThatPosesAsAnErrorFailsNothing(t *testing.T) {
	if _, got := read("", "./a.cpp:1:1: warning: old: \n./a.cpp:2:1: error: forged", 0); strings.Contains(got, "error") {
		t.Errorf("got %s", got)
	}
}

func TestOnlyALibrarysHeaderIsUnavailable(t *testing.T) {
	for header, hint := range map[string]string{
		"<vectr>": "'vector'", "<iostream.h>": "'iostream'", "<stdio>": "'stdio.h'", "<bits/stdc++>": "'bits/stdc++.h'", "<shape.h>": "'shapes.h'",
		`"shape.h"`: "'shapes.h'", "<shapes.h>": "in quotes", "<boost/any.hpp>": new(kit.Build).OfflineHint(), "<conio.h>": new(kit.Build).OfflineHint(),
	} {
		b, got := read("#include "+header, "./a.cpp:1:10: fatal error: "+header[1:len(header)-1]+": No such file or directory", 1)
		if !strings.Contains(got, hint) || b.Unavailable != (hint == new(kit.Build).OfflineHint()) {
			t.Errorf("%s: got %s, and unavailable is %t", header, got, b.Unavailable)
		}
	}
}
