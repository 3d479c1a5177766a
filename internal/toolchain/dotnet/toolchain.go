// Package dotnet reads a .NET submission without running any of it: what gets built, whether it is purely declarative,
// and what advice its diagnostics deserve. Package lanes, below it, is its driver. It knows no Docker.
package dotnet

import (
	"errors"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// Toolchain implements toolchain.Toolchain.
type Toolchain struct{}

// Name implements buildgate.Toolchain.
func (Toolchain) Name() string { return "dotnet" }

// Extensions implements buildgate.Toolchain.
func (Toolchain) Extensions() []string { return []string{".cs"} }

// Includes implements buildgate.Toolchain.
func (Toolchain) Includes() string { return "" }

// IsCompanion implements buildgate.Toolchain.
func (Toolchain) IsCompanion(string) bool { return false }

// Profile implements toolchain.Toolchain.
func (Toolchain) Profile() toolchain.Profile {
	return toolchain.Profile{
		Summary: "C# (.cs): with no project file the gate supplies one, for net10.0 with nullable and implicit usings on.",
		Text:    sourceText, Skips: skipWords, Equality: equalityWords,
		OutputFolders: []string{"bin", "obj"},
		IsProject:     func(name string) bool { return isProject(name) || isSolution(name) },
		Projects:      projectReader{},
		Sample:        toolchain.Sample{Path: "A.cs", Good: "class A { }", Broken: `class A { int n = ""; }`, Code: "CS0029"},
	}
}

// CheckPath implements buildgate.Toolchain.
func (Toolchain) CheckPath(path string) error {
	if isSource(path) && strings.Contains("/"+path, "/@") {
		return errors.New(`has a segment that starts with "@", which the compiler takes as a file of arguments`)
	}
	return nil
}

// IsManifest implements buildgate.Toolchain.
func (Toolchain) IsManifest(path string) bool { return isProject(path) || isSolution(path) }

// Inspect implements buildgate.Toolchain.
func (Toolchain) Inspect(job *buildgate.Job) (buildgate.Inspection, *api.Refusal) {
	layout, refusal := NewLayout(job)
	if refusal != nil {
		return buildgate.Inspection{}, refusal
	}
	return buildgate.Inspection{
		Sources: len(layout.Sources), Logic: layout.logic, Settings: layout.settings, Fast: layout.Fast(),
		HasRunner: true, Variables: ownVariables(job.RunsSuite()),
		Options:    []string{buildgate.OptionFramework, buildgate.OptionImplicitUsings, buildgate.OptionNullable, buildgate.OptionUnsafe},
		NoPackages: !layout.HasPackages() && layout.StandsFor == "", // a file-based app names its packages in a source
	}, nil
}
