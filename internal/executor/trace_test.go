package executor

import (
	"fmt"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

func TestATraceIsFoundInAnyRunnersMessage(t *testing.T) {
	job := &buildgate.Job{}
	for _, path := range []string{"App/Cart.cs", "a/util.go", "b/util.go", "my app.py", "src/lib.rs", "src/main/java/p/Cart.java"} {
		job.Files = append(job.Files, buildgate.File{Path: path})
	}
	recursion := ""
	for line := range 30 {
		recursion += fmt.Sprintf("a/util.go:%d\n", line+1)
	}
	for message, want := range map[string]string{
		"   at Shop.Cart.Add() in App/Cart.cs:line 12":              "App/Cart.cs:12",
		`  File "my app.py", line 3, in f`:                          "my app.py:3",
		"\tat p.Cart.add(Cart.java:7)":                              "src/main/java/p/Cart.java:7",
		"panicked at ./src/lib.rs:4:5:\nagain at src/lib.rs:4:9":    "src/lib.rs:4",
		"util.go:3: which one?\n\t/usr/lib/a/util.go:9\nother.go:1": "",
		recursion + "b/util.go:1":                                   "a/util.go:1 a/util.go:2 a/util.go:3 a/util.go:4 a/util.go:5 a/util.go:6 a/util.go:7 b/util.go:1",
	} {
		var got []string
		for _, frame := range (&tracer{job: job}).trace(api.TestResult{Message: message}) {
			got = append(got, fmt.Sprintf("%s:%d", frame.Path, frame.Line))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %v", message, got)
		}
	}
}
