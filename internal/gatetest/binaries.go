package gatetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

var (
	buildService = sync.OnceValues(func() (string, error) { return build("gate-api", "gate-worker") })
	buildCLI     = sync.OnceValues(func() (string, error) { return build("gate") })
	findRoot     = sync.OnceValues(func() (string, error) {
		out, err := exec.Command("go", "env", "GOMOD").Output()
		return filepath.Dir(strings.TrimSpace(string(out))), err
	})
)

// Root returns the checkout's folder.
func Root(tb TB) string {
	tb.Helper()
	root, err := findRoot()
	check(tb, err)
	return root
}

// Packages returns the folder in which `make test` has put real NuGet packages.
func Packages(tb TB) string {
	tb.Helper()
	return filepath.Join(Root(tb), ".gate", "nupkg")
}

// Binaries returns a folder with gate, gate-api and gate-worker, built from the checkout once a process. On a machine
// with no Go, TEST_BINARIES names one.
func Binaries(tb TB) string {
	tb.Helper()
	if dir := os.Getenv("TEST_BINARIES"); dir != "" {
		return dir
	}
	dir, err := buildCLI()
	check(tb, err)
	_, err = buildService()
	check(tb, err)
	return dir
}

// build keeps the binaries in the checkout, under a lock, so that test packages link each only once between them.
func build(commands ...string) (string, error) {
	root, err := findRoot()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(root, ".gate", "test-bin")
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return "", err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	args := []string{"build", "-buildvcs=false", "-o", dir}
	for _, command := range commands {
		args = append(args, "./cmd/"+command)
	}
	cmd := exec.Command("go", args...)
	cmd.Dir = root
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %v: %w\n%s", commands, err, out)
	}
	return dir, nil
}
