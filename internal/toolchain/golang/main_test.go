package golang_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

func TestMain(m *testing.M) { executortest.Main(m) }

type files = executortest.Files

const (
	library = "package a\n"
	program = "package main\n\nfunc main() { print(\"ran\") }\n"
	// wrong has an error at 3:13.
	wrong = "package a\n\nvar n int = \"\"\n"
	shop  = "module example.com/shop\n\ngo 1.22\n"
)

// example is a submission, with the summary of its verdict.
type example struct {
	files files
	entry string
	want  string
	// says is part of a message or a hint.
	says string
	// prints, if it is not empty, has the program run, and is what that writes to standard error.
	prints string
}

func check(t *testing.T, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			submission := e.files.Submission()
			submission.Entry = e.entry
			if e.prints != "" {
				submission.Run = &api.Run{}
			}
			result := executortest.Shared(t).Expect(submission, e.want)
			said := executortest.Said(result)
			if !strings.Contains(said, e.says) || strings.Contains(said, "/tmp/") {
				t.Errorf("want %q, and no path of the sandbox, in:\n%s", e.says, said)
			}
			if e.prints != "" && result.Run.Stderr != e.prints {
				t.Errorf("the program printed %q", result.Run.Stderr)
			}
		})
	}
}

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

// inUTF16 encodes text as PowerShell's > does.
func inUTF16(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		encoded = binary.LittleEndian.AppendUint16(encoded, unit)
	}
	return string(encoded)
}
