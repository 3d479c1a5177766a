package programs

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/auth"
)

func TestACaseFindsNothingThatAnEarlierOneLeft(t *testing.T) {
	t.Parallel()
	for script, wantResets := range map[string]string{
		"files":              "2 verified",
		"child=sleep=600000": "2 verified",
		"forks":              "2 verified",
		"shared":             "2 verified",
		"limits":             "2 verified",
		"scheduling":         "2 verified",
		"signals":            "2 verified",
		// The kernel holds a closed connection's port for a minute, and the guest cannot free it.
		"port": "1 not verified",
	} {
		t.Run(script, func(t *testing.T) {
			g := newGate(t)
			build := g.test(g.actor(), api.Tests{Cases: acting("look", script, "look"), TimeoutMS: 60_000})
			results := g.expect(build, "passed passed passed passed").Tests.Results
			if results[0].Stdout != results[2].Stdout || !strings.Contains(results[0].Stdout, "fresh") {
				t.Errorf("before:\n%s\nafter:\n%s", results[0].Stdout, results[2].Stdout)
			}
			g.contains(resets(build), wantResets)
		})
	}
}

func TestAProgramThatStarvesTheGuestOnlyRunsOutOfTime(t *testing.T) {
	g := newGate(t)
	launch := api.Launch{Env: map[string]string{"GOMAXPROCS": "128"}}
	build := g.test(g.actor(), api.Tests{Cases: acting("scheduling spin=120", "say=next"), TimeoutMS: 3000, Launch: launch})
	g.contains(resets(g.expect(build, "failed tests timed_out passed GATE0011")), "1 verified")
}

func TestMemoryThatNoProcessMapsIsStillTheProgramsOwn(t *testing.T) {
	g := newGate(t)
	submission := g.actor()
	submission.Limits.MemoryMB = 400
	g.expect(g.test(submission, api.Tests{Cases: acting("squeeze", "say=next"), TimeoutMS: 60_000}), "failed tests out_of_memory passed GATE0011")
}

func TestByDefaultOnlyTheSameProgramKeepsItsSandboxAndNeverAfterHiddenData(t *testing.T) {
	g := newGate(t)
	actor := g.actor()
	for i, step := range []struct {
		program, script string
		hidden, reused  bool
	}{{"a", "look", false, false}, {"a", "files", false, true}, {"b", "look", false, false}, {"a", "look", true, true}, {"a", "look", false, false}} {
		submission, cases := actor, acting(step.script)
		submission.Files, cases[0].Hidden = append(slices.Clone(actor.Files), api.NewFile(step.program, nil, "")), step.hidden
		if build := g.expect(g.test(submission, api.Tests{Cases: cases}), "passed passed"); (resets(build) != "") != step.reused {
			t.Errorf("step %d: the resets are %q", i, resets(build))
		}
	}
}

func TestWithReuseOnlyOneTenantsProgramsFollowEachOtherAndFindNothing(t *testing.T) {
	gatetest.SkipShort(t)
	t.Parallel()
	other, tokens := tokenFor(t, "other")
	stack := gatetest.Start(t, gatetest.Options{
		APIEnv:    []string{"GATE_TOKENS_FILE=" + tokens},
		WorkerEnv: gatetest.SmallWorker("GATE_TOOLCHAINS=go", "GATE_SANDBOX_REUSE=tenant"),
	})
	g := gate{t, stack.Caller(t)}
	before := g.expect(g.run(api.Launch{}, "look"), "passed")
	g.expect(g.run(api.Launch{}, "child=sleep=600000 shared limits files"), "passed")
	after := g.expect(g.run(api.Launch{}, "look"), "passed")
	if resets(before) != "" || resets(after) == "" || !after.Evidence.Isolation.Reused || before.Run.Stdout != after.Run.Stdout {
		t.Errorf("before: %+v %+v\nafter: %+v %+v", before.Run, before.Evidence.Isolation, after.Run, after.Evidence.Isolation)
	}

	g.expect(g.run(api.Launch{}, "port"), "passed")
	if build := g.expect(g.run(api.Launch{}, "look"), "passed"); build.Run.Stdout != before.Run.Stdout {
		t.Errorf("a sandbox whose reset failed served again:\n%s", build.Run.Stdout)
	}

	g.Token = other
	if build := g.expect(g.run(api.Launch{}, "look"), "passed"); resets(build) != "" || build.Evidence.Isolation.Reused {
		t.Errorf("another tenant got a used sandbox: %+v", build.Evidence.Isolation)
	}
}

// tokenFor returns a tenant's token with every scope, and a tokens file that holds it.
func tokenFor(t *testing.T, tenant string) (token, file string) {
	token, entry, err := auth.NewToken(tenant, buildgate.AllScopes(), time.Time{})
	content, _ := json.Marshal([]auth.Entry{entry})
	file = filepath.Join(t.TempDir(), "tokens.json")
	if err := errors.Join(err, os.WriteFile(file, content, 0o600)); err != nil {
		t.Fatal(err)
	}
	return token, file
}
