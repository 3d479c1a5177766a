// Package executortest builds submissions through the real executor, on a real engine, with no service around it.
package executortest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/executor/attempt"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/settings"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

var (
	admitting = registry.Admission(buildgate.DefaultPolicy())
	scope     gatetest.Scope
	scratch   string
	shared    = sync.OnceValues(func() (*executor.Executor, error) { return open(&scope, scratch) })
)

// Main is the TestMain of a package that uses [Shared]. It keeps the drivers' caches out of the user's own.
func Main(m *testing.M) {
	defer scope.Close()
	dir, err := os.MkdirTemp("", "gate-executor")
	if err != nil {
		scope.Fatalf("%v", err)
	}
	scratch = dir
	scope.Cleanup(func() { _ = os.RemoveAll(dir) })
	if err := os.Setenv("XDG_CACHE_HOME", dir); err != nil {
		scope.Fatalf("%v", err)
	}
	m.Run()
}

func workspaceRoot(dir string) string { return filepath.Join(dir, "workspaces") }

func open(tb gatetest.TB, dir string) (*executor.Executor, error) {
	s, flags := setup.DefaultSettings(), pflag.NewFlagSet("", pflag.ContinueOnError)
	s.Bind(flags) // for the images and the runtime
	if err := settings.FromEnv(flags); err != nil {
		return nil, err
	}
	s.WorkspaceRoot, s.FeedDir, s.MaxCompilers = workspaceRoot(dir), filepath.Join(dir, "feed"), 3
	e, err := executor.Open(context.Background(), s, executor.Options{Defaults: admitting.Policy.Defaults})
	if err == nil {
		tb.Cleanup(func() { _ = e.Close() })
	}
	return e, err
}

// Gate builds for one test, as one tenant.
type Gate struct {
	*testing.T
	Executor      *executor.Executor
	WorkspaceRoot string
	Tenant        string
}

// Shared returns a gate whose executor, with its resident sandboxes, serves all of the package's tests.
func Shared(t *testing.T) Gate {
	t.Helper()
	gatetest.SkipShort(t)
	e, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return Gate{t, e, workspaceRoot(scratch), buildgate.DefaultTenant}
}

// Own returns a gate with an executor of its own, for a test that looks at which sandboxes there are.
func Own(t *testing.T) Gate {
	t.Helper()
	gatetest.SkipShort(t)
	dir := t.TempDir()
	e, err := open(t, dir)
	if err != nil {
		t.Fatal(err)
	}
	return Gate{t, e, workspaceRoot(dir), buildgate.DefaultTenant}
}

// As returns the same gate for another tenant.
func (g Gate) As(tenant string) Gate {
	g.Tenant = tenant
	return g
}

// Admit returns the submission's job. A refusal fails the test.
func (g Gate) Admit(submission api.Submission) *buildgate.Job {
	g.Helper()
	job, refusal := admitting.Admit(submission, buildgate.Grant{Tenant: g.Tenant, Scopes: buildgate.AllScopes()}, admission.Base{})
	if refusal != nil {
		g.Fatalf("refused: %v", refusal)
	}
	return job
}

// Build returns the verdict, after a hand-over if there is one. A fault of the gate's fails the test.
func (g Gate) Build(submission api.Submission) api.Result {
	g.Helper()
	return g.BuildJob(g.Admit(submission))
}

// BuildJob is Build for a job that was admitted.
func (g Gate) BuildJob(job *buildgate.Job) api.Result {
	g.Helper()
	try := attempt.Attempt{Job: job, Number: 1, Max: 1, Log: slog.New(slog.NewTextHandler(g.Output(), nil))}
	outcome := try.Run(g.Context(), g.Executor)
	if outcome.Next == attempt.HandedOver {
		try.Job.Lane = api.LaneFull
		outcome = try.Run(g.Context(), g.Executor)
	}
	if err := errors.Join(outcome.Fault, g.Context().Err()); err != nil {
		g.Fatalf("the gate's fault: %v", err)
	}
	return outcome.Result
}

// Expect builds, and stops the test unless the verdict's [Summary] is want.
func (g Gate) Expect(submission api.Submission, want string) api.Result {
	g.Helper()
	result := g.Build(submission)
	if got := Summary(result); got != want {
		g.Fatalf("got %.500q, want %q\n%.2000s", got, want, fmt.Sprintf("%+v\n%+v", result.Diagnostics, result.Run))
	}
	return result
}
