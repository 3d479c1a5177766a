package promises

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

const flagsFile = "flags.jsonl"

var programs = []string{"gate", "gate-api", "gate-worker"}

func TestTheCommandsKeepEveryReleasedFlagAndSetting(t *testing.T) {
	today := byName(t, describeFlags(t))
	eachRelease(t, func(t *testing.T, r release) {
		released := byName(t, r.read(t, flagsFile))
		for name, was := range released {
			if today[name] == nil {
				t.Errorf("%s is gone", name)
				continue
			}
			if strings.HasSuffix(name, " --sandbox-reuse") { // the changelog says why its default is another
				was["default"] = "program"
			}
			wantKept(t, name, was, today[name])
		}
		for name, now := range today {
			command, _, _ := strings.Cut(name, " --")
			if released[command] != nil && now["required"] == true && released[name]["required"] != true {
				t.Errorf("%s has become required", name)
			}
		}
	})
}

func byName(t *testing.T, description []byte) map[string]map[string]any {
	entries := map[string]map[string]any{}
	for _, entry := range decodeLines[map[string]any](t, description) {
		entries[fmt.Sprint(entry["name"])] = entry
	}
	return entries
}

// describeFlags returns a line of JSON for each command and flag of the programs.
func describeFlags(t *testing.T) (description []byte) {
	dir := buildWithProbe(t)
	for _, program := range programs {
		// With --help, a program starts nothing even if cobra no longer calls the probe.
		cmd := exec.CommandContext(t.Context(), filepath.Join(dir, program), "--help")
		cmd.Env = []string{"HOME=$HOME", "TMPDIR=$TMPDIR"} // defaults then show these names, and not this machine's folders
		out, err := cmd.CombinedOutput()
		if err != nil || !strings.HasPrefix(string(out), "{") {
			t.Fatalf("testdata/probe did not describe %s: %v\n%s", program, err, out)
		}
		description = append(description, out...)
	}
	return description
}

// buildWithProbe builds the programs with one more file each, and returns their folder. The checkout stays as it is.
func buildWithProbe(t *testing.T) string {
	root, dir := gatetest.Root(t), t.TempDir()
	probe, err := filepath.Abs("testdata/probe/probe.go")
	check(t, err)
	overlay, added := filepath.Join(dir, "overlay.json"), map[string]string{}
	args := []string{"build", "-buildvcs=false", "-ldflags=-s", "-overlay", overlay, "-o", dir}
	for _, program := range programs {
		added[filepath.Join(root, "cmd", program, "promises_probe.go")] = probe
		args = append(args, "./cmd/"+program)
	}
	check(t, os.WriteFile(overlay, encode(t, map[string]any{"Replace": added}), 0o600))
	run(t, root, "go", args...)
	return dir
}
