// Package toolchain is the seam between the gate and a language. A [Toolchain] reads a submission and runs nothing, so
// the API and the command line use it. A [Driver] compiles in the sandboxes that the executor lends it. Each language
// is one folder below this one, and one line in the package registry. None of them knows Docker, Redis or HTTP.
package toolchain

import (
	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
	"github.com/buildgate/buildgate/internal/buildgate/skips"
	"github.com/buildgate/buildgate/internal/buildgate/wildcard"
)

// Toolchain knows one language's files and diagnostics. It is pure.
type Toolchain interface {
	buildgate.Toolchain
	Profile() Profile
	// Lines splits a source file as the compiler does, so that line 1 is at index 0. It returns none for a file that
	// renumbers its lines, since an excerpt of that would mislead.
	Lines(content []byte) []string
	// ReadCrash finds the runtime's report of a crash in a program's standard error. root is the folder in which the
	// sources were compiled; frames elsewhere are left out.
	ReadCrash(stderr, root string) (crash buildgate.Crash, found bool)
	// AddHints adds advice to the errors that models typically cause.
	AddHints(job *buildgate.Job, list []api.Diagnostic)
}

// Profile holds the facts about a language that need no code.
type Profile struct {
	// Summary tells a model, in a sentence, what it may send and what the gate supplies.
	Summary string
	// OutputFolders are the names of folders that the language's own builds leave behind. A folder walk skips them.
	OutputFolders []string
	// IsProject reports whether a file of this name, given alone on the command line, stands for its folder.
	IsProject func(name string) bool
	// Text says how to read the language's sources and its compiler's messages, beside hidden files.
	Text secrecy.Language
	// Skips says how a test declares a skip. It is nil if the runner's adapter works that out, or if there is no runner.
	Skips *skips.Words
	// Equality says how a type declares what it equals. It is nil if the runner's adapter sees to that, or if no type can.
	Equality *wildcard.Words
	// Projects is nil if a project needs nothing outside its folder.
	Projects Projects
	Sample   Sample
}

// Sample is one small source file in two states, with which `gate doctor` tries the toolchain.
type Sample struct {
	Path, Good, Broken string
	// Code is that of the broken one's error.
	Code string
}
