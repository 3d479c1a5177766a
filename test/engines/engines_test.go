package engines

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// patience bounds a hang. It allows for an emulated machine.
const patience = 10 * time.Minute

// user runs the gate command with no service, and must leave nothing behind.
type user struct {
	*testing.T
	root string
	env  []string
}

func newUser(t *testing.T, env ...string) user {
	gatetest.SkipShort(t)
	u := user{t, filepath.Join(t.TempDir(), "workspaces"), env}
	t.Cleanup(func() {
		if containers, folders := gatetest.Leftovers(t, u.root); len(containers)+len(folders) > 0 {
			t.Errorf("left behind: %v %v", containers, folders)
		}
	})
	return u
}

func (u user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), filepath.Join(gatetest.Binaries(u), "gate"), args...)
	cmd.Env = append(os.Environ(), "GATE_URL=", "GATE_TOOLCHAINS=go", "GATE_WORKSPACE_ROOT="+u.root, "GATE_DEFAULT_TIMEOUT_MS=600000")
	cmd.Env, cmd.Stderr = append(cmd.Env, u.env...), u.Output()
	return cmd
}

// acting returns the command that gives the actor of test/programs a case for each script.
func (u user) acting(limits api.Limits, launch api.Launch, scripts ...string) *exec.Cmd {
	source, err := os.ReadFile("../programs/testdata/actor/main.go")
	if err != nil {
		u.Fatal(err)
	}
	submission := api.Submission{
		Files:  []api.File{api.NewFile("main.go", source, ""), api.NewFile("data.txt", []byte("fresh"), "")},
		Limits: limits, Tests: &api.Tests{TimeoutMS: patience.Milliseconds(), Launch: launch},
	}
	for _, script := range scripts {
		submission.Tests.Cases = append(submission.Tests.Cases, api.Case{Args: strings.Fields(script)})
	}
	body, _ := json.Marshal(submission)
	cmd := u.command("build", "--request", "-", "--format", "json")
	cmd.Stdin = bytes.NewReader(body)
	return cmd
}

// expect runs the command, and holds the cases' outcomes against want.
func (u user) expect(cmd *exec.Cmd, want string) api.Build {
	u.Helper()
	printed, _ := cmd.Output() // a failed build exits nonzero
	var build api.Build
	if json.Unmarshal(printed, &build) != nil || build.Tests == nil {
		u.Fatalf("no case ran: %s", printed)
	}
	var outcomes []string
	for _, result := range build.Tests.Results {
		outcomes = append(outcomes, string(result.Outcome))
	}
	if strings.Join(outcomes, " ") != want || build.Attempts != 1 || build.Evidence.Isolation.Claim != api.ClaimVerified {
		u.Fatalf("want %s, got %s", want, printed)
	}
	return build
}

func TestDoctorFindsNothingWrongWithAnOddCPULimit(t *testing.T) {
	if printed, err := newUser(t, "GATE_DEFAULT_CPUS=1.125").command("doctor").Output(); err != nil {
		t.Errorf("%v:\n%s", err, printed)
	}
}

func TestTheSandboxsLimitsHoldAndAreNamed(t *testing.T) {
	u := newUser(t)
	cmd := u.acting(api.Limits{MemoryMB: 400, Pids: 100}, api.Launch{}, "hold=500", "fill", "threads=200", "say=unharmed")
	results := u.expect(cmd, "out_of_memory crashed crashed passed").Tests.Results
	for i, limit := range []string{"memory limit", "disk limit", "process limit"} {
		if !strings.Contains(results[i].Message, limit) {
			t.Errorf("no %s in %q", limit, results[i].Message)
		}
	}
}

func TestAProgramIsMeasuredAndHeldToItsOwnLimits(t *testing.T) {
	u := newUser(t)
	// Nobody waits for the child in the second case, so only the cgroup's clock sees it.
	cmd := u.acting(api.Limits{}, api.Launch{MemoryMB: 100, CPUMS: 8000}, "hold=150", "child=spin sleep=600000", "hold=50", "say=small")
	results := u.expect(cmd, "out_of_memory timed_out passed passed").Tests.Results
	if held, small := results[2].MemoryKB>>10, results[3].MemoryKB>>10; held < 50 || held > 70 || small > 15 || results[1].CPUMS < 8000 {
		t.Errorf("got %+v", results)
	}
}

func TestWhatIsHeldCountsInFilesAndChildrenToo(t *testing.T) {
	u := newUser(t)
	cmd := u.acting(api.Limits{}, api.Launch{MemoryMB: 32}, "fill", "child=hold=20,sleep=600000 hold=20 sleep=600000", "say=small")
	u.expect(cmd, "out_of_memory out_of_memory passed")
}

func TestAResetLeavesNothingOfTheCaseBefore(t *testing.T) {
	u := newUser(t)
	cmd := u.acting(api.Limits{}, api.Launch{}, "look", "child=sleep=600000 shared limits scheduling files", "signals", "forks", "look")
	build := u.expect(cmd, "passed passed passed passed passed")
	results, checks := build.Tests.Results, build.Evidence.Isolation.Checks
	if results[0].Stdout != results[4].Stdout || !strings.HasPrefix(checks[len(checks)-1].Detail, "4 verified") {
		t.Errorf("before:\n%s\nafter:\n%s\n%+v", results[0].Stdout, results[4].Stdout, checks[len(checks)-1])
	}
}

// hang starts a command whose program never ends, and returns once that has its sandbox.
func (u user) hang() *exec.Cmd {
	cmd := u.acting(api.Limits{}, api.Launch{}, "sleep=6000000")
	if err := cmd.Start(); err != nil {
		u.Fatal(err)
	}
	gatetest.Eventually(u, patience, "the program has its sandbox", func() bool {
		programs, _ := filepath.Glob(filepath.Join(u.root, "*", "*", "files", ".gate-bin", "program"))
		return len(programs) > 0
	})
	return cmd
}

func TestAnInterruptLeavesNothing(t *testing.T) {
	cmd := newUser(t).hang()
	_ = cmd.Process.Signal(os.Interrupt)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 {
		t.Errorf("it ended with %v", cmd.ProcessState)
	}
}

func TestTheNextCommandReapsWhatAKilledOneLeft(t *testing.T) {
	u := newUser(t)
	cmd := u.hang()
	_ = cmd.Process.Signal(syscall.SIGKILL)
	_ = cmd.Wait()
	if _, folders := gatetest.Leftovers(t, u.root); len(folders) == 0 {
		t.Fatal("there is nothing to reap")
	}
	// The reaper works beside the build, so the build must last.
	u.expect(u.acting(api.Limits{}, api.Launch{}, "sleep=5000"), "passed")
}
