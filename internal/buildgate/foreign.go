package buildgate

import "encoding/json"

// MaxWholeOutput bounds what a foreign job's program may print, since all of that is kept. It is also the default bound
// on a submission's cases.
const MaxWholeOutput = 64 << 20

// Foreign marks a job that came in another service's protocol. Such callers read all of a program's output, so
// that is kept whole. Its code is compiled as that service would: with no optimisation and no warnings of the gate's choosing.
type Foreign struct {
	Protocol string `json:"protocol"`
	// Note is what the translator needs to answer a later request about the build.
	Note json.RawMessage `json:"note,omitempty"`
	// Flags follow the gate's own on the command line of a C or C++ compiler. The translator allows only safe ones.
	Flags []string `json:"flags,omitempty"`
	// Input, if set, is the standard input of the job's run. It is stored as a source is, so it can be as large as a
	// case, and all the samples of one problem share it.
	Input *File `json:"input,omitempty"`
}

// KeepsWholeOutput reports whether the result has all that the program printed, unless the gate had to stop it.
func (j *Job) KeepsWholeOutput() bool { return j.Foreign != nil && !j.RunsSuite() }

// RunInput returns the standard input of the job's run. It must not be changed.
func (j *Job) RunInput() []byte {
	if j.Foreign != nil && j.Foreign.Input != nil {
		return j.Foreign.Input.Content
	}
	return []byte(j.Run.Stdin)
}

// Interpreted returns those of a scripting language's sources that must compile. Another service starts just one file,
// and lets the program fail only if it imports a broken one.
func (j *Job) Interpreted(sources []string) []string {
	if j.Foreign != nil && !j.RunsSuite() {
		return []string{j.Launch().Entry}
	}
	return sources
}
