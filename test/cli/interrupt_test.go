package cli_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestASignalAtAnyStageLeavesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		signal os.Signal
		stage  func(user) bool
	}{
		"while it starts":      {os.Interrupt, func(u user) bool { _, err := os.Stat(u.workspaces); return err == nil }},
		"with a new container": {syscall.SIGTERM, func(u user) bool { return len(u.containers()) > 0 }},
		"while it builds":      {os.Interrupt, user.sleeping},
	} {
		t.Run(name, func(t *testing.T) {
			u := embedded(t).typing(submission("hang", good, hanging))
			p := u.start(u.command("gate", "build", "--request", "-"))
			gatetest.Eventually(t, patience, name, func() bool { return c.stage(u) })
			must(t, p.Process.Signal(c.signal))
			// An impatient user presses again, while it cleans up.
			gatetest.Eventually(t, patience, "the sandboxes are gone", func() bool {
				_ = p.Process.Signal(c.signal) // it may have ended
				return len(u.containers()) == 0
			})
			if stdout, stderr := p.exits(130); stdout != "" || stderr != "gate: interrupted\n" {
				t.Errorf("stdout %q, stderr %q", stdout, stderr)
			}
		})
	}
}

func TestASignalEndsAWaitForInput(t *testing.T) {
	u := offline(t)
	for _, args := range []string{"build --request -", "batch -", "run . --stdin -"} {
		cmd := u.command("gate", strings.Fields(args)...)
		input, err := cmd.StdinPipe()
		must(t, err)
		p := u.start(cmd)
		// More than a pipe holds, so the command is reading by the time that this returns.
		_, err = input.Write([]byte(strings.Repeat(" ", 1<<20)))
		must(t, err)
		must(t, p.Process.Signal(os.Interrupt))
		if stdout, _ := p.exits(130); stdout != "" {
			t.Errorf("gate %s printed %s", args, stdout)
		}
	}
}

func TestASignalCancelsTheBuildOnTheService(t *testing.T) {
	u := remote(t).typing(submission(t.Name(), good, hanging))
	p := u.start(u.command("gate", "build", "--request", "-"))
	serviceHas(t, t.Name(), api.StatusRunning)
	must(t, p.Process.Signal(syscall.SIGTERM))
	p.exits(130)
	serviceHas(t, t.Name(), api.StatusCancelled)
}
