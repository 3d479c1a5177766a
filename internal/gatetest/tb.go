// Package gatetest starts real gates for tests and for the benchmark: a redis-server, the API and workers, each a
// process on loopback. Under `go test -short` it skips the test; otherwise what is missing is a failure.
package gatetest

import (
	"flag"
	"log"
	"os"
	"slices"
	"sync"
	"testing"
	"time"
)

// TB is the part of [testing.TB] that this package needs. A [Scope] stands in where there is no test.
type TB interface {
	Helper()
	Logf(format string, args ...any)
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Scope is a [TB] for TestMain and for programs. Its zero value is ready; call Close when done.
type Scope struct {
	mu       sync.Mutex
	cleanups []func()
}

// Helper does nothing.
func (*Scope) Helper() {}

// Logf writes to standard error.
func (*Scope) Logf(format string, args ...any) { log.Printf(format, args...) }

// Fatalf writes to standard error, cleans up and exits.
func (s *Scope) Fatalf(format string, args ...any) {
	log.Printf(format, args...)
	s.Close()
	os.Exit(1)
}

// Cleanup adds a function for Close to call.
func (s *Scope) Cleanup(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, f)
}

// Close calls the cleanup functions, last first.
func (s *Scope) Close() {
	s.mu.Lock()
	cleanups := s.cleanups
	s.cleanups = nil
	s.mu.Unlock()
	for _, f := range slices.Backward(cleanups) {
		f()
	}
}

// SkipShort skips a test under -short. A [Scope] cannot skip, so its owner must look at [testing.Short] itself.
func SkipShort(tb TB) {
	if t, ok := tb.(interface{ Skip(args ...any) }); ok && flag.Parsed() && testing.Short() {
		t.Skip("needs Redis or a Docker engine")
	}
}

// Eventually waits until done reports true, and fails with what if that takes longer than limit.
func Eventually(tb TB, limit time.Duration, what string, done func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(limit); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			tb.Fatalf("waited %v for this: %s", limit, what)
		}
	}
}

func tempDir(tb TB) string {
	dir, err := os.MkdirTemp("", "gatetest-")
	check(tb, err)
	tb.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

func check(tb TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatalf("gatetest: %v", err)
	}
}
