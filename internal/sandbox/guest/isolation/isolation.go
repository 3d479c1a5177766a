// Package isolation checks, from inside a sandbox, that it is the one that was asked for. No check writes anything. It is
// built into gate-init, so it imports only the standard library.
package isolation

import (
	"fmt"
	"io/fs"
	"net"
)

// Outcome is how a check came out.
type Outcome string

// Unknown means "could not check", which is not Held.
const (
	Held     Outcome = "held"
	Violated Outcome = "violated"
	Unknown  Outcome = "unknown"
)

// ResetCheck names the check that follows a reset. The others are made once, as a sandbox starts.
const ResetCheck = "reset"

// Check is the report on one property.
type Check struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Detail  string  `json:"detail"`
}

// Expected is what the worker asked the engine for.
type Expected struct {
	User        int      `json:"user"`
	Environment []string `json:"environment"`
	MemoryBytes int64    `json:"memory_bytes"`
	Pids        int64    `json:"pids"`
	CPUs        float64  `json:"cpus"`
	Nonce       string   `json:"nonce"`
	// SharedKB is the size of /dev/shm.
	SharedKB int64 `json:"shared_kb"`
	// Emptied names variables that may be there if they are empty, since not every engine can unset one.
	Emptied []string `json:"emptied,omitempty"`
	// SwapUnlimited says that the engine has dropped the limit on swap, as it does if the kernel cannot account for it.
	SwapUnlimited bool `json:"swap_unlimited,omitempty"`
	// ImageSearched says that an earlier sandbox found no socket among this image's own files, which never change.
	ImageSearched bool `json:"image_searched,omitempty"`
}

// System is what the checks look at.
type System struct {
	Root        fs.FS // the file system, from "/"
	Environment []string
	Interfaces  func() ([]net.Interface, error)
	// CanWrite and CanEnter ask the kernel about an absolute path, without opening it.
	CanWrite, CanEnter func(path string) bool
}

// inspection is one run of the checks, with what several of them read.
type inspection struct {
	System
	want      Expected
	mounts    []Mount
	mountsErr error
}

type finding struct {
	outcome Outcome
	detail  string
}

func held(format string, args ...any) finding { return finding{Held, fmt.Sprintf(format, args...)} }
func violated(format string, args ...any) finding {
	return finding{Violated, fmt.Sprintf(format, args...)}
}
func unknown(format string, args ...any) finding {
	return finding{Unknown, fmt.Sprintf(format, args...)}
}

var checks = []struct {
	name string
	run  func(*inspection) finding
}{
	{"user", (*inspection).user},
	{"no_capabilities", (*inspection).capabilities},
	{"no_new_privileges", func(in *inspection) finding { return in.statusIs("NoNewPrivs", "1") }},
	{"seccomp", func(in *inspection) finding { return in.statusIs("Seccomp", "2") }},
	{"no_network", (*inspection).network},
	{"read_only_root", (*inspection).readOnlyRoot},
	{"read_only_mounts", (*inspection).readOnlyMounts},
	{"no_sockets", (*inspection).sockets},
	{"environment", (*inspection).environment},
	{"trusted_path", (*inspection).searchPath},
	{"limits", (*inspection).limits},
	{"workspace", (*inspection).workspace},
}

// Run makes every check.
func Run(system System, want Expected) []Check {
	in := &inspection{System: system, want: want}
	table, err := fs.ReadFile(system.Root, "proc/self/mountinfo")
	in.mountsErr = err
	if err == nil {
		in.mounts, in.mountsErr = ParseMounts(string(table))
	}
	reports := make([]Check, len(checks))
	for i, c := range checks {
		found := c.run(in)
		reports[i] = Check{c.name, found.outcome, found.detail}
	}
	return reports
}

// Permit reports whether anything may run after these checks. A check that is missing counts as violated.
func Permit(reports []Check, allowUnknown bool) bool {
	if len(reports) != len(checks) {
		return false
	}
	for i, report := range reports {
		if report.Name != checks[i].name || report.Outcome != Held && (report.Outcome != Unknown || !allowUnknown) {
			return false
		}
	}
	return true
}
