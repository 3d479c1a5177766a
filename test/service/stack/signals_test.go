package stack

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestStoppedWorkerLeavesNothingAndLosesNothing_long(t *testing.T) {
	s := gatetest.Start(t, gatetest.Options{WorkerEnv: gatetest.SmallWorker("WORKER_SECRET=hunter2", "GATE_SHUTDOWN_GRACE=2m")})
	caller, worker := s.Caller(t), s.Workers[0]
	stop := func(when string, signal syscall.Signal) {
		t.Helper()
		if code := worker.Stop(signal); code != 0 {
			t.Errorf("%s: the worker exited with %d", when, code)
		}
		wantNoLeftovers(t, s.WorkspaceRoot)
	}

	seen := caller.Build(gatetest.WithCommand(gatetest.Source(0, 0), "echo secret=[$(WORKER_SECRET)]; env"))
	if !strings.Contains(seen.Output, "secret=[]") || strings.Contains(seen.Output, "hunter2") || strings.Contains(seen.Output, "GATE_REDIS_URL") {
		t.Errorf("a target must run, and see nothing of the worker's environment: %s", seen.Output)
	}

	interrupted := startSleeper(t, caller, 1)
	worker.Signal(syscall.SIGINT) // so that the second comes while it cleans up
	stop("while building", syscall.SIGINT)
	wantVerdict(t, caller.Get(interrupted.ID), api.StatusQueued, 0)

	worker.Restart()
	gatetest.Eventually(t, patience, "the first sandbox is made", func() bool {
		containers, _ := gatetest.Leftovers(t, s.WorkspaceRoot)
		return len(containers) > 0
	})
	stop("while starting", syscall.SIGINT)

	worker.Restart()
	caller.WaitFor(interrupted.ID, api.StatusRunning)
	stop("with a grace", syscall.SIGTERM)
	wantVerdict(t, caller.Get(interrupted.ID), api.StatusPassed, 1)

	for _, secret := range []string{s.Token, "public class", "hunter2"} {
		if log := s.API.Log() + worker.Log(); strings.Contains(log, secret) || !strings.Contains(log, interrupted.ID) {
			t.Errorf("the logs must name builds, and never hold %q:\n%s", secret, log)
		}
	}
}

func TestKilledWorkersBuildIsFinishedAndItsLeftoversAreReaped_long(t *testing.T) {
	s := gatetest.Start(t, gatetest.Options{WorkerEnv: gatetest.SmallWorker()})
	caller := s.Caller(t)
	build := startSleeper(t, caller, 1)
	killedContainers, killedFolders := gatetest.Leftovers(t, s.WorkspaceRoot)
	s.Workers[0].Signal(syscall.SIGSTOP) // it is alive, so the next worker must leave its things alone
	survivor := s.AddWorker()
	gatetest.Eventually(t, patience, "the next worker has the build", func() bool { return caller.Get(build.ID).Attempts == 2 })
	if _, folders := gatetest.Leftovers(t, s.WorkspaceRoot); !slices.Contains(folders, killedFolders[0]) {
		t.Errorf("a live worker's folder was reaped")
	}
	s.Workers[0].Stop(syscall.SIGKILL)

	wantVerdict(t, caller.Wait(build.ID), api.StatusPassed, 2)
	gatetest.Eventually(t, patience, "the killed worker's leftovers are gone", func() bool {
		containers, folders := gatetest.Leftovers(t, s.WorkspaceRoot)
		return !slices.ContainsFunc(append(containers, folders...), func(name string) bool {
			return slices.Contains(killedContainers, name) || slices.Contains(killedFolders, name)
		})
	})

	cancelled := startSleeper(t, caller, 2)
	caller.Do("POST /v1/builds/"+cancelled.ID+"/cancel", nil)
	wantVerdict(t, caller.Wait(cancelled.ID), api.StatusCancelled, 1)
	wantVerdict(t, caller.Build(gatetest.Source(3, 1)), api.StatusFailed, 1)
	metrics := survivor.Metrics()
	for _, series := range []string{
		"gate_reaped_total", "gate_worker_ready", `gate_builds_total{lane="fast",status="failed"}`, `gate_build_phase_seconds_count{lane="full",phase="build"}`,
	} {
		if metrics[series] < 1 {
			t.Errorf("%s is %v", series, metrics[series])
		}
	}
	survivor.Stop(syscall.SIGINT)
	wantNoLeftovers(t, s.WorkspaceRoot)
}
