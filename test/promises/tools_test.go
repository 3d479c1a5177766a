package promises

import (
	"os/exec"
	"strings"
	"testing"
)

// run returns what a program printed in dir, and fails the test if it does not exit with 0.
func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	var complaints strings.Builder
	cmd.Dir, cmd.Stderr = dir, &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", strings.Join(cmd.Args, " "), err, out, &complaints)
	}
	return strings.TrimSpace(string(out))
}

// tool returns the path of a pinned tool, which Go fetches and builds once. The tools have a module of their own, so
// that their dependencies stay out of the product's.
func tool(t *testing.T, name string) string {
	t.Helper()
	return run(t, "testdata/tools", "go", "tool", "-n", name)
}
