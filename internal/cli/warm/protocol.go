// Package warm keeps the sandboxes of the gate with no service between commands, in a private process of the user's.
// Each command gets a local gate of its own there, so commands share nothing but the sandboxes.
//
// A connection carries JSON values: a hello and its greeting, then one order and its answers. The command stops the build
// by closing its side.
package warm

import (
	"time"

	"github.com/buildgate/buildgate/api"
)

// hello opens a connection. It and greeting pass between versions of the gate, so their fields must stay.
type hello struct {
	// Key names the binary and the settings that the command needs. A process that has others retires.
	Key string
	// Stop ends the process and its builds. There is no greeting: the connection closes as the process exits.
	Stop bool
}

type greeting struct{ Accepted bool }

type order struct {
	Submission []byte
	KeepFor    time.Duration
	// Watched asks for its progress.
	Watched bool
}

// answer is a warning for standard error, progress or, last, the outcome.
type answer struct {
	Warning  string
	Progress *api.Progress
	Outcome  *outcome
}

// outcome has a refusal, a fault, or else a build with its files.
type outcome struct {
	Refusal *api.Refusal
	Fault   string
	Build   api.Build
	Files   []api.File
}
