package run

import (
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

var programLimits = map[guest.Resource]buildgate.Limit{
	guest.CPU: buildgate.LimitCPU, guest.Memory: buildgate.LimitMemory, guest.Bytes: buildgate.LimitOutput,
}

// Ending reads from a reply how a tool or a program ended.
func Ending(reply guest.Reply) buildgate.Ending {
	e := buildgate.Ending{Exit: reply.Exit, TimedOut: reply.TimedOut}
	if reply.TimedOut || reply.Garbled || reply.Stopped {
		e.Exit = nil // the gate ended it
	}
	if reply.Exceeded != "" { // then it has not succeeded, even if it ended before the guest could stop it
		e.Exit, e.Limit = nil, programLimits[reply.Exceeded]
		return e
	}
	switch usage := reply.Usage; {
	case usage.Disk:
		e.Limit = buildgate.LimitDisk
	case usage.Memory:
		e.Limit = buildgate.LimitMemory
	case usage.Processes:
		e.Limit = buildgate.LimitProcesses
	}
	return e
}

// SplitFiles cuts a reply's body into its files. It reports false if their sizes do not fit the body.
func SplitFiles(entries []guest.FileEntry, body []byte) ([]buildgate.File, bool) {
	files := make([]buildgate.File, len(entries))
	for i, entry := range entries {
		if entry.Size < 0 || entry.Size > len(body) {
			return nil, false
		}
		files[i], body = buildgate.File{Path: entry.Path, Content: body[:entry.Size]}, body[entry.Size:]
	}
	return files, true
}

// Unanswered is the ending of a resident tool that gave no answer. Even with exit code 0, that is no success.
func Unanswered(reply guest.Reply, outOfMemory LastWords) buildgate.Ending {
	e := Ending(reply)
	if e.Succeeded() {
		e.Exit = nil
	}
	if e.Limit == "" && e.Exit != nil && outOfMemory.Match(*e.Exit, reply.Stdout.Text()) {
		e.Limit = buildgate.LimitMemory
	}
	return e
}
