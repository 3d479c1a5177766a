package buildgate

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/buildgate/buildgate/api"
)

// Policy is what the operator allows.
type Policy struct {
	Defaults, Ceilings api.Limits
	RunTimeout         time.Duration // the default; the ceiling is that of a build

	MaxFiles, MaxFileBytes, MaxTotalBytes int64
	MaxPathBytes, MaxPathDepth            int64
	MaxDiagnostics, MaxOutputBytes        int64
	// These are the ceilings of a program's stack_mb and output_bytes.
	MaxStackMB, MaxProgramOutputBytes int64

	DisableBuildLogic, DisableRun bool
	// WebhookAllow lists URL prefixes. Scheme, host and port must match, and the path by whole segments.
	WebhookAllow []string
}

// DefaultPolicy returns the limits that the manual gives.
func DefaultPolicy() Policy {
	return Policy{
		Defaults:   api.Limits{TimeoutMS: 180_000, MemoryMB: 1024, CPUs: 2, Pids: 256},
		Ceilings:   api.Limits{TimeoutMS: 600_000, MemoryMB: 4096, CPUs: 4, Pids: 1024},
		RunTimeout: 10 * time.Second,
		MaxFiles:   10_000, MaxFileBytes: 4 << 20, MaxTotalBytes: 64 << 20,
		MaxPathBytes: 1024, MaxPathDepth: 32,
		MaxDiagnostics: 1000, MaxOutputBytes: 64 << 10,
		MaxStackMB: 1024, MaxProgramOutputBytes: 256 << 20,
	}
}

// Check reports a policy that would leave something unlimited, or that contradicts itself.
func (p Policy) Check() error {
	var errs []error
	for _, pair := range []struct {
		name           string
		value, ceiling float64
	}{
		{"TIMEOUT_MS", float64(p.Defaults.TimeoutMS), float64(p.Ceilings.TimeoutMS)},
		{"MEMORY_MB", float64(p.Defaults.MemoryMB), float64(p.Ceilings.MemoryMB)},
		{"CPUS", p.Defaults.CPUs, p.Ceilings.CPUs},
		{"PIDS", float64(p.Defaults.Pids), float64(p.Ceilings.Pids)},
	} {
		if !(pair.value > 0 && pair.value <= pair.ceiling) {
			errs = append(errs, fmt.Errorf("GATE_DEFAULT_%[1]s must be above 0 and at most GATE_MAX_%[1]s", pair.name))
		}
	}
	least := min(int64(p.RunTimeout), p.MaxFiles, p.MaxFileBytes, p.MaxTotalBytes, p.MaxPathBytes, p.MaxPathDepth,
		p.MaxDiagnostics, p.MaxOutputBytes, p.MaxStackMB, p.MaxProgramOutputBytes)
	if least <= 0 {
		errs = append(errs, errors.New("GATE_DEFAULT_RUN_TIMEOUT and every GATE_MAX_ setting must be above 0"))
	}
	for _, prefix := range p.WebhookAllow {
		if u, err := url.Parse(prefix); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			errs = append(errs, fmt.Errorf("GATE_WEBHOOK_ALLOW: %q is not an http or https URL", prefix))
		}
	}
	return errors.Join(errs...)
}

// MaxBodyBytes bounds one submission's JSON: the files, with room for base64 or escapes, and their paths.
func (p Policy) MaxBodyBytes() int64 { return p.MaxTotalBytes*3/2 + 1<<20 }

// Scope is something that a token may do.
type Scope string

// The scopes of a token.
const (
	ScopeRead       Scope = "read"
	ScopeBuild      Scope = "build"
	ScopeBuildLogic Scope = "build_logic"
	ScopeRun        Scope = "run"
	ScopeAdmin      Scope = "admin"
)

// AllScopes returns every scope.
func AllScopes() []Scope {
	return []Scope{ScopeRead, ScopeBuild, ScopeBuildLogic, ScopeRun, ScopeAdmin}
}

// Grant says who is asking, and what they may do.
type Grant struct {
	Tenant string
	Scopes []Scope
}

// DefaultTenant owns the builds of GATE_TOKEN and of the gate with no service.
const DefaultTenant = "default"

// SameResources reports whether one sandbox serves both limits. The time limit is not the sandbox's.
func SameResources(a, b api.Limits) bool {
	a.TimeoutMS = b.TimeoutMS
	return a == b
}
