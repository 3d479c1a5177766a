package buildgate

import "encoding/json"

// MaxWholeOutput bounds what a foreign job's program may print, since all of that is kept.
const MaxWholeOutput = 4 << 20

// Foreign marks a job that came in another service's protocol. Such callers read all of a program's output, so
// that is kept whole.
type Foreign struct {
	Protocol string `json:"protocol"`
	// Note is what the translator needs to answer a later request about the build.
	Note json.RawMessage `json:"note,omitempty"`
}

// KeepsWholeOutput reports whether the result has all that the program printed, unless the gate had to stop it.
func (j *Job) KeepsWholeOutput() bool { return j.Foreign != nil && !j.RunsSuite() }
