package buildgate

import (
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// DefaultToolchain runs and tests a submission that has its sources, unless the project is plainly another's.
const DefaultToolchain = "dotnet"

// Toolchain is what admission needs to know of a language. It reads files and runs nothing.
type Toolchain interface {
	Name() string
	// Extensions are those of its source files, in lower case and with the dot.
	Extensions() []string
	// CheckPath says why a clean path would mislead the tools, completing a sentence that starts with the path.
	CheckPath(path string) error
	// Inspect refuses a job in which it cannot tell what to build.
	Inspect(job *Job) (Inspection, *api.Refusal)
	// IsSyntaxError reports an error that others often follow from.
	IsSyntaxError(d api.Diagnostic) bool
	// Includes names the toolchain whose sources this one builds too, and over which it is therefore chosen, if any.
	Includes() string
	// IsCompanion reports a file that it compiles but that does not select this toolchain, such as a header.
	IsCompanion(path string) bool
	// IsManifest reports a file that describes a project of this toolchain.
	IsManifest(path string) bool
	// IsInert reports whether Inspect sees any job alike with the file and with an empty one at its path, so that a round
	// can be admitted without its content. The answer is stored with the job.
	IsInert(f File) bool
}

// Inspection is what a toolchain sees in a job's files.
type Inspection struct {
	Sources  int
	Logic    []Finding // the files that are off the declarative allowlist
	Settings []string  // the paths of the declarative files that steer the build
	Fast     bool      // the fast lane can try it
	// NoPackages says that the declarative files refer to no package of the feed.
	NoPackages bool
	// HasRunner says that the toolchain can run a suite.
	HasRunner bool
	// NoCalls says that it cannot call a function with plain data, since a signature does not say how long an array is.
	NoCalls bool
	// Options names those that it reads, of the ones that only some toolchains do, such as [OptionTypeCheck].
	Options []string
	// Depth is how deeply it checks this job. It is empty if its compiler always checks types.
	Depth api.Depth
	// Variables names those that the toolchain sets for a program, and that a submission therefore cannot.
	Variables []string
}

// Finding says why a file counts as build logic.
type Finding struct{ Path, Why string }

// IsSource reports whether the path is that of one of the toolchain's source files, in any letter case.
func IsSource(toolchain Toolchain, p string) bool {
	return slices.Contains(toolchain.Extensions(), strings.ToLower(path.Ext(p)))
}

// Compiles reports whether the path is that of one of the toolchain's source files, or of a companion such as a header.
func Compiles(toolchain Toolchain, p string) bool {
	return IsSource(toolchain, p) || toolchain.IsCompanion(p)
}

// Toolchains are all that the gate knows. The default one is first.
type Toolchains []Toolchain

// Names returns their names.
func (all Toolchains) Names() []string {
	names := make([]string, len(all))
	for i, toolchain := range all {
		names[i] = toolchain.Name()
	}
	return names
}

// Named returns the toolchain of that name.
func (all Toolchains) Named(name string) (Toolchain, *api.Refusal) {
	if i := slices.Index(all.Names(), name); i >= 0 {
		return all[i], nil
	}
	return nil, api.Refuse(api.ReasonInvalidRequest, "toolchain",
		"unknown toolchain %q; there are %s", diagnostics.Clip(name, 80), strings.Join(all.Names(), ", "))
}

// The options that only some toolchains read, by their names in a submission.
const (
	OptionTypeCheck      = "options.type_check"
	OptionSyntaxOnly     = "options.syntax_only"
	OptionStandard       = "options.standard"
	OptionDefines        = "options.defines"
	OptionFramework      = "options.framework"
	OptionImplicitUsings = "options.implicit_usings"
	OptionNullable       = "options.nullable"
	OptionUnsafe         = "options.unsafe"
)
