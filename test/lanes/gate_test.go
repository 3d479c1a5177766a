package lanes_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/buildgate/blame"
	"github.com/buildgate/buildgate/internal/buildgate/rounds"
	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/settings"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

var all = flag.Bool("all", false, "run every mutation, and not only a sample")

const secret = "hunter2-from-the-worker"

var (
	scratch   string
	admitting = registry.Admission(buildgate.DefaultPolicy())
	opened    *executor.Executor
	shared    = sync.OnceValues(func() (e *executor.Executor, err error) {
		opened, err = open(scratch, nil)
		return opened, err
	})
)

func open(dir string, log *slog.Logger) (*executor.Executor, error) {
	s := setup.DefaultSettings()
	s.WorkspaceRoot, s.FeedDir, s.MaxCompilers = filepath.Join(dir, "workspaces"), filepath.Join(dir, "feed"), 3
	images := pflag.NewFlagSet("", pflag.ContinueOnError)
	s.BindImages(images)
	if err := settings.FromEnv(images); err != nil {
		return nil, err
	}
	return executor.Open(context.Background(), s, executor.Options{Log: log, Defaults: admitting.Policy.Defaults})
}

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "gate-lanes"); err == nil {
		err = errors.Join(os.Setenv("XDG_CACHE_HOME", scratch), os.Setenv("WORKER_SECRET", secret))
	}
	code := 1
	if err == nil {
		code = m.Run()
	}
	if opened != nil {
		err = opened.Close()
	}
	if err = errors.Join(err, os.RemoveAll(scratch)); err != nil {
		fmt.Println(err)
		code = 1
	}
	os.Exit(code)
}

// gate builds as the worker does, with no service around it.
type gate struct {
	*testing.T
	*executor.Executor
	tenant string
}

func newGate(t *testing.T) gate {
	gatetest.SkipShort(t)
	t.Parallel()
	e, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	return gate{t, e, "tests"}
}

// newOwnGate shares no compiler and no feed with another test.
func newOwnGate(t *testing.T) gate { return newLoggedGate(t, nil) }

func newLoggedGate(t *testing.T, log *slog.Logger) gate {
	g := newGate(t)
	e, err := open(t.TempDir(), log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	g.Executor = e
	return g
}

func (g gate) submit(submission api.Submission, base admission.Base) (admission.Base, *api.Refusal) {
	g.Helper()
	job, refusal := admitting.Admit(submission, buildgate.Grant{Tenant: g.tenant, Scopes: buildgate.AllScopes()}, base)
	if refusal != nil {
		return admission.Base{}, refusal
	}
	var live strings.Builder
	result, err := g.Build(g.Context(), job, func(text string) { live.WriteString(text) })
	if isHandOver(err) {
		g.Log(err)
		job.Lane = api.LaneFull
		result, err = g.Build(g.Context(), job, nil)
	}
	if err != nil {
		g.Fatalf("the gate's fault: %v", err)
	}
	if !strings.HasPrefix(result.Output, live.String()) {
		g.Errorf("the live output %.300q is not the start of %.300q", live.String(), result.Output)
	}
	return admission.Base{Job: job, Build: rounds.Finish(buildgate.NewBuild(job, time.Now()), job, result, blame.Sources{Language: registry.LanguageOf}, time.Now())}, nil
}

func isHandOver(err error) bool { return errors.As(err, new(*buildgate.HandOver)) }

func (g gate) build(submission api.Submission) api.Build {
	g.Helper()
	built, refusal := g.submit(submission, admission.Base{})
	if refusal != nil {
		g.Fatal(refusal)
	}
	return built.Build
}

// expect builds, and holds the verdict against a summary such as "failed code fast CS0029@A.cs".
func (g gate) expect(submission api.Submission, want string) api.Build {
	g.Helper()
	build := g.build(submission)
	words := []string{string(build.Status), string(build.Cause), string(build.Lane)}
	for _, d := range build.Diagnostics {
		words = append(words, strings.TrimSuffix(d.Code+"@"+d.Path, "@"))
	}
	if got := strings.Join(strings.Fields(strings.Join(words, " ")), " "); got != want {
		g.Fatalf("got %q, want %q\n%+v\n%s\n%+v", got, want, build.Diagnostics, build.Output, build.Run)
	}
	return build
}

type files map[string]string

func (f files) submission() (s api.Submission) {
	for _, path := range slices.Sorted(maps.Keys(f)) {
		s.Files = append(s.Files, api.NewFile(path, []byte(f[path]), ""))
	}
	return s
}

func (f files) inFullLane() api.Submission {
	s := f.submission()
	s.Options.Lane = api.LaneFull
	return s
}

func (f files) running(run api.Run) api.Submission {
	s := f.submission()
	s.Run = &run
	return s
}

func project(properties, rest string) string {
	return `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework><Nullable>enable</Nullable>` +
		`<ImplicitUsings>enable</ImplicitUsings>` + properties + `</PropertyGroup>` + rest + `</Project>`
}

func web(project string) string { return strings.Replace(project, "NET.Sdk", "NET.Sdk.Web", 1) }
