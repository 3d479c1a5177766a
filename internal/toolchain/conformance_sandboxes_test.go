package toolchain_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

// patience bounds a hang. It allows for an emulated machine.
const patience = 10 * time.Minute

func TestAResidentSandboxServesOneTenant(t *testing.T) {
	forEachLanguage(t, executortest.Own, func(s subject) {
		for i, step := range []struct {
			tenant string
			lane   api.Lane
			reused bool
		}{
			{"one", api.LaneAuto, false},
			{"one", api.LaneAuto, true},
			{"two", api.LaneAuto, false},
			{"one", api.LaneAuto, true},
			{"one", api.LaneFull, false},
		} {
			result := s.As(step.tenant).Expect(inLane(step.lane, s.fixture("good")), "passed")
			if got := result.Evidence.Isolation.Reused; got != step.reused {
				s.Errorf("step %d, %+v: reused is %v", i+1, step, got)
			}
		}
	})
}

func TestACancelledBuildLeavesNothing(t *testing.T) {
	forEachLanguage(t, executortest.Own, func(s subject) {
		s.cancelWhen("a sandbox is there", func() bool { return len(s.containers()) > 0 })
		s.cancelWhen("the program runs", s.programHangs)
		gatetest.Eventually(s, patience, "the program is gone", func() bool { return !s.programHangs() })
		if err := s.Executor.Close(); err != nil {
			s.Fatal(err)
		}
		if containers, folders := gatetest.Leftovers(s, s.WorkspaceRoot); len(containers)+len(folders) > 0 {
			s.Errorf("left behind: %v %v", containers, folders)
		}
	})
}

// cancelWhen builds a program that never ends, and cancels the build once it has got that far.
func (s subject) cancelWhen(what string, reached func() bool) {
	s.Helper()
	job := s.Admit(s.program(api.Run{Args: []string{"hang"}, TimeoutMS: patience.Milliseconds()}))
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := s.Executor.Build(ctx, job, nil)
		ended <- err
	}()
	gatetest.Eventually(s, patience, what, reached)
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		s.Fatalf("cancelled when %s, it ended with %v", what, err)
	}
}

func (s subject) containers() []string {
	containers, _ := gatetest.Leftovers(s, s.WorkspaceRoot)
	return containers
}

// programHangs looks at this machine's processes, since Podman's top needs a ps in the container.
func (s subject) programHangs() bool {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	return slices.ContainsFunc(processes, func(dir string) bool {
		args, _ := os.ReadFile(dir + "/cmdline") // it may have ended
		groups, _ := os.ReadFile(dir + "/cgroup")
		isIn := func(id string) bool { return strings.Contains(string(groups), id) }
		return strings.HasSuffix(string(args), "\x00hang\x00") && slices.ContainsFunc(s.containers(), isIn)
	})
}
