package isolation

import (
	"errors"
	"io/fs"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"
)

// field returns the words after "name" or "name:" on a line of a kernel file.
func field(root fs.FS, file, name string) ([]string, bool) {
	text, _ := fs.ReadFile(root, file) // unreadable is as good as absent
	for line := range strings.Lines(string(text)) {
		if words := strings.Fields(line); len(words) > 0 && strings.TrimSuffix(words[0], ":") == name {
			return words[1:], true
		}
	}
	return nil, false
}

// statusIs checks that every word of a line in the process's status is want.
func (in *inspection) statusIs(name, want string) finding {
	words, ok := field(in.Root, "proc/self/status", name)
	if !ok || len(words) == 0 && name != "Groups" {
		return unknown("/proc/self/status has no %s", name)
	}
	if slices.ContainsFunc(words, func(word string) bool { return word != want }) {
		return violated("%s is %s, not %s", name, strings.Join(words, " "), want)
	}
	return held("%s is %s", name, want)
}

// worst returns the first violation, else the first unknown, else ifHeld.
func worst(ifHeld finding, findings ...finding) finding {
	for _, outcome := range []Outcome{Violated, Unknown} {
		if i := slices.IndexFunc(findings, func(f finding) bool { return f.outcome == outcome }); i >= 0 {
			return findings[i]
		}
	}
	return ifHeld
}

func (in *inspection) user() finding {
	id := strconv.Itoa(in.want.User)
	return worst(held("user and group %s", id), in.statusIs("Uid", id), in.statusIs("Gid", id), in.statusIs("Groups", id))
}

func (in *inspection) capabilities() finding {
	var sets []finding
	for _, set := range []string{"CapInh", "CapPrm", "CapEff", "CapBnd", "CapAmb"} {
		sets = append(sets, in.statusIs(set, "0000000000000000"))
	}
	return worst(held("all five sets are empty"), sets...)
}

// fallbackTunnels appear in every network namespace once their module is loaded. Down, they carry nothing, and bringing
// one up takes a capability.
var fallbackTunnels = []string{"tunl0", "sit0", "gre0", "gretap0", "erspan0", "ip_vti0", "ip6_vti0", "ip6tnl0", "ip6gre0"}

func (in *inspection) network() finding {
	interfaces, err := in.Interfaces()
	if err != nil {
		return unknown("cannot list the interfaces: %v", err)
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagLoopback == 0 && (i.Flags&net.FlagUp != 0 || !slices.Contains(fallbackTunnels, i.Name)) {
			return violated("there is an interface %q", i.Name)
		}
	}
	return held("only lo")
}

// environment names a variable that differs, but never gives its value, which may be a secret.
func (in *inspection) environment() finding {
	for _, entry := range slices.Concat(in.Environment, in.want.Environment) {
		name, value, _ := strings.Cut(entry, "=")
		if value == "" && slices.Contains(in.want.Emptied, name) {
			continue
		}
		if !slices.Contains(in.Environment, entry) || !slices.Contains(in.want.Environment, entry) {
			return violated("%q is not as it was written out", name)
		}
	}
	return held("exactly the %d variables", len(in.want.Environment))
}

func (in *inspection) searchPath() finding {
	for _, entry := range in.Environment {
		value, ok := strings.CutPrefix(entry, "PATH=")
		if !ok {
			continue
		}
		for dir := range strings.SplitSeq(value, ":") {
			if !path.IsAbs(dir) || slices.ContainsFunc(Writable(), func(place string) bool { return Under(path.Clean(dir), place) }) || in.CanWrite(dir) {
				return violated("a build could put a program in %q", dir)
			}
		}
	}
	return held("no folder on PATH is writable")
}

// NonceFile is where the worker leaves the proof that /src is the workspace that it fills.
const NonceFile = "/src/nonce"

func (in *inspection) workspace() finding {
	nonce, err := fs.ReadFile(in.Root, NonceFile[1:])
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return violated("cannot read the nonce: %v", err)
	}
	if len(nonce) == 0 || string(nonce) != in.want.Nonce {
		return violated("/src is not this sandbox's workspace: the engine must see GATE_WORKSPACE_ROOT at the same path")
	}
	return held("the nonce matches")
}
