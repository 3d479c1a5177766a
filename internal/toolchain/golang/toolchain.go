// Package golang is the Go toolchain. It calls the go command itself, with no cgo, no generator and no network, so a Go
// submission has no build logic.
package golang

import (
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain"
)

const (
	// name is also the code of every diagnostic, since the compiler gives none.
	name = "go"
	// Version is the one that the image's Dockerfile pins.
	Version = "1.26.8"
	// binFolder holds what the build made, in the work folder of a program.
	binFolder = ".gate-bin"
)

// Toolchain implements toolchain.Toolchain.
type Toolchain struct{}

// Name implements toolchain.Toolchain.
func (Toolchain) Name() string { return name }

// Extensions implements toolchain.Toolchain.
func (Toolchain) Extensions() []string { return []string{".go"} }

// Profile implements toolchain.Toolchain.
func (Toolchain) Profile() toolchain.Profile {
	return toolchain.Profile{
		Summary: "Go (.go), with the standard library: with no go.mod the module is named " + suppliedModule + ".",
		Text:    sourceText, Skips: skipWords,
		IsProject: func(name string) bool { return name == modFile },
		Sample: toolchain.Sample{
			Path: "a.go", Good: "package a", Broken: `package a; var n int = ""`, Code: name,
		},
	}
}

// CheckPath implements toolchain.Toolchain.
func (Toolchain) CheckPath(p string) error {
	if first, _, _ := strings.Cut(p, "/"); strings.EqualFold(first, binFolder) {
		return errors.New("is in the way of the folder for the programs that the gate builds")
	}
	return nil
}

// Inspect implements toolchain.Toolchain.
func (Toolchain) Inspect(job *buildgate.Job) (buildgate.Inspection, *api.Refusal) {
	m, refusal := findModule(job)
	if refusal != nil {
		return buildgate.Inspection{}, refusal
	}
	seen := buildgate.Inspection{Sources: len(m.sources), Fast: true, HasRunner: true, Variables: []string{"LANG", memoryVariable}}
	for _, f := range job.Files {
		if path.Base(f.Path) == modFile {
			seen.Settings = append(seen.Settings, f.Path)
		}
	}
	return seen, nil
}

var renumbering = regexp.MustCompile(`(?m)^//line |/\*line `)

// Lines implements toolchain.Toolchain. Only a line feed ends a line.
func (Toolchain) Lines(content []byte) []string {
	if renumbering.Match(content) {
		return nil
	}
	return strings.Split(strings.ReplaceAll(text.String(content), "\r\n", "\n"), "\n")
}

// IsSyntaxError implements toolchain.Toolchain. The compiler stops after a package's syntax errors, so no others
// follow from them.
func (Toolchain) IsSyntaxError(api.Diagnostic) bool { return false }
