package stack

import (
	"bufio"
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

const patience = 2 * time.Minute

func wantVerdict(t *testing.T, build api.Build, status api.Status, attempts int) {
	t.Helper()
	if build.Status != status || build.Attempts != attempts {
		t.Errorf("got %s after %d attempts, want %s after %d: %+v", build.Status, build.Attempts, status, attempts, build.Diagnostics)
	}
}

func wantNoLeftovers(t *testing.T, root string) {
	t.Helper()
	if containers, folders := gatetest.Leftovers(t, root); len(containers)+len(folders) > 0 {
		t.Errorf("left behind: containers %v, folders %v", containers, folders)
	}
}

// startSleeper returns a build once its own target is running, which then sleeps for a few seconds.
func startSleeper(t *testing.T, caller gatetest.Caller, n int) api.Build {
	t.Helper()
	build := caller.Submit(gatetest.WithCommand(gatetest.Source(n, 0), "echo asleep; sleep 3"))
	response, err := caller.Open("GET /v1/builds/"+build.ID+"/events", nil)
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if strings.Contains(lines.Text(), "asleep") && caller.Get(build.ID).Status == api.StatusRunning {
			return build
		}
	}
	t.Fatalf("the build's output did not come while it ran: %+v", caller.Get(build.ID))
	return build
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
