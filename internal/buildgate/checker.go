package buildgate

import (
	"strings"

	"github.com/buildgate/buildgate/api"
)

// ScriptToolchain runs the scripts.
const ScriptToolchain = "python"

// Checker is a second program, which judges the submission's from a sandbox of its own: a caller's checker, or a script.
type Checker struct {
	// Job builds it. Its files are stored as sources are, so all the samples of one problem share them.
	Job         *Job         `json:"job"`
	Protocol    api.Protocol `json:"protocol,omitempty"` // empty for a script
	Args        []string     `json:"args,omitempty"`
	Interactive bool         `json:"interactive,omitempty"`
	// Hidden says that no answer quotes the script.
	Hidden bool `json:"hidden,omitempty"`
}

// HasScript reports whether a script makes the calls. The tests may be nil.
func (t *Tests) HasScript() bool { return t != nil && t.Checker != nil && t.Checker.Job.IsScript }

// Calls reports whether the job's tests call a function, in place of starting a program.
func (j *Job) Calls() bool { return j.Tests != nil && j.Tests.Call != "" }

// Callee returns the name of the function that the job's tests call, and its class if they name one.
func (j *Job) Callee() (class, name string) {
	dot := strings.LastIndex(j.Tests.Call, ".")
	return j.Tests.Call[:max(dot, 0)], j.Tests.Call[dot+1:]
}
