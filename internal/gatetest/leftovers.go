package gatetest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Docker runs the Docker CLI on the engine at host, or on the usual one if host is empty, and returns what it printed.
func Docker(tb TB, host string, args ...string) string {
	tb.Helper()
	cmd := exec.CommandContext(context.Background(), "docker", args...)
	if host != "" {
		cmd.Env = append(os.Environ(), "DOCKER_HOST="+host)
	}
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		tb.Fatalf("docker %s: %v: %s", args[0], err, complaints.String())
	}
	return strings.TrimSpace(string(out))
}

// Leftovers returns the sandboxes, running or not, and the folders that belong to a workspace root.
func Leftovers(tb TB, root string) (containers, folders []string) {
	tb.Helper()
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	folders, err := filepath.Glob(filepath.Join(root, "*"))
	check(tb, err)
	return strings.Fields(Docker(tb, "", "ps", "--all", "--quiet", "--filter", "label=buildgate.root="+root)), folders
}
