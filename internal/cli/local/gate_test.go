package local_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/local"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// engine gives the faults and the timing that a real one cannot be made to. The tests of the command use the real one.
type engine func(context.Context, *buildgate.Job) error

func (e engine) Build(ctx context.Context, job *buildgate.Job, _ func(string)) (api.Result, error) {
	return buildgate.EmptyResult(job, api.StatusPassed), e(ctx, job)
}
func (engine) Toolchains() []api.Toolchain         { return []api.Toolchain{{Name: "dotnet", Digest: "one"}} }
func (engine) Serve(context.Context, string) error { return nil }
func (engine) Close() error                        { return nil }

func gateOn(open func() (local.Engine, error)) *local.Gate {
	return local.New(local.Config{
		Admission: registry.Admission(buildgate.DefaultPolicy()), Concurrency: 2, Open: open,
	})
}

func gateWith(e engine) *local.Gate {
	return gateOn(func() (local.Engine, error) { return e, nil })
}

func submission(ref, more string) string {
	return fmt.Sprintf(`{"ref": %q, "files": [{"path": "A.cs", "content": "// %s"}]%s}`, ref, ref, more)
}

func build(t *testing.T, gate *local.Gate, body string) api.Build {
	t.Helper()
	build, err := gate.BuildJSON(t.Context(), []byte(body))
	if err != nil {
		t.Fatal(err)
	}
	return build
}

func TestARefusalNeedsNoEngine(t *testing.T) {
	down := errors.New("no engine")
	gate := gateOn(func() (local.Engine, error) { return nil, down })
	if _, err := gate.BuildJSON(t.Context(), []byte(`{"files": []}`)); !errors.As(err, new(*api.Refusal)) {
		t.Errorf("got %v, want a refusal", err)
	}
	if _, err := gate.BuildJSON(t.Context(), []byte(submission("a", ""))); !errors.Is(err, down) {
		t.Errorf("got %v, want the engine's error", err)
	}
}

func TestAHandOverGoesToTheFullLaneAndIsNoLostAttempt(t *testing.T) {
	got := build(t, gateWith(func(_ context.Context, job *buildgate.Job) error {
		if job.Lane == api.LaneFast {
			return &buildgate.HandOver{}
		}
		return nil
	}), submission("a", ""))
	if got.Status != api.StatusPassed || got.Lane != api.LaneFull || got.Attempts != 1 {
		t.Errorf("%+v", got)
	}
}

func TestAFaultIsTriedAgainAndNeverCached(t *testing.T) {
	calls := 0
	gate := gateWith(func(context.Context, *buildgate.Job) error {
		if calls++; calls <= 4 {
			return errors.New("lost")
		}
		return nil
	})
	if got := build(t, gate, submission("a", "")); got.Status != api.StatusError || got.Attempts != 3 || got.Diagnostics[0].Code != api.CodeSandboxLost {
		t.Errorf("%+v", got)
	}
	if got := build(t, gate, submission("a", "")); got.Status != api.StatusPassed || got.Attempts != 2 || got.Cached {
		t.Errorf("%+v", got)
	}
}

func TestASandboxThatIsNotIsolatedIsNotTriedAgain(t *testing.T) {
	got := build(t, gateWith(func(context.Context, *buildgate.Job) error {
		return &buildgate.Fault{Code: api.CodeNotIsolated}
	}), submission("a", ""))
	if got.Status != api.StatusError || got.Attempts != 1 || got.Diagnostics[0].Code != api.CodeNotIsolated {
		t.Errorf("%+v", got)
	}
}

func TestAPanicIsTheGatesFaultAndFreesItsSlot(t *testing.T) {
	got := build(t, gateWith(func(context.Context, *buildgate.Job) error { panic("broken") }), submission("a", ""))
	if got.Status != api.StatusError || got.Attempts != 3 {
		t.Errorf("%+v", got)
	}
}

func TestAVerdictIsCachedUnlessAskedAfresh(t *testing.T) {
	calls := 0
	gate := gateWith(func(context.Context, *buildgate.Job) error { calls++; return nil })
	first, second := build(t, gate, submission("a", "")), build(t, gate, submission("a", ""))
	afresh := build(t, gate, submission("a", `, "options": {"cache": false}`))
	if first.Cached || !second.Cached || afresh.Cached || first.ID == second.ID || calls != 2 {
		t.Errorf("cached: %v, %v, %v; %d builds", first.Cached, second.Cached, afresh.Cached, calls)
	}
}

func runBatch(ctx context.Context, gate *local.Gate, progress func(int), lines ...string) (emitted []int, err error) {
	text := strings.NewReader(strings.Join(lines, "\n"))
	err = gate.RunBatch(ctx, io.NewSectionReader(text, 0, text.Size()), progress, func(result api.BatchResult) error {
		emitted = append(emitted, result.Line)
		return nil
	})
	return emitted, err
}

func TestABatchKeepsItsOrderWhenTheFirstLineEndsLast(t *testing.T) {
	othersDone := make(chan struct{})
	gate := gateWith(func(_ context.Context, job *buildgate.Job) error {
		if job.Ref == "slow" {
			<-othersDone
		}
		return nil
	})
	emitted, err := runBatch(t.Context(), gate, func(done int) {
		if done == 3 {
			close(othersDone)
		}
	}, submission("slow", ""), "not JSON", "", submission("b", ""), submission("c", ""))
	if err != nil || !slices.Equal(emitted, []int{1, 2, 4, 5}) {
		t.Errorf("%v, %v", emitted, err)
	}
}

func TestAnInterruptedBatchEmitsWhatWasFinishedBehindAHungLine(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var running atomic.Int32
	gate := gateWith(func(ctx context.Context, job *buildgate.Job) error {
		running.Add(1)
		defer running.Add(-1)
		if job.Ref == "hung" {
			<-ctx.Done()
		}
		return ctx.Err()
	})
	emitted, err := runBatch(ctx, gate, func(done int) {
		if done == 2 {
			interrupt()
		}
	}, submission("hung", ""), submission("b", ""), submission("c", ""))
	if !errors.Is(err, context.Canceled) || !slices.Equal(emitted, []int{2, 3}) || running.Load() != 0 {
		t.Errorf("%v, %v, %d still running", emitted, err, running.Load())
	}
}
