package chaos

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

var (
	builds = flag.Int("builds", 48, "how many builds to run")
	seed   = flag.Uint64("seed", 1, "picks the builds and the faults; 0 picks a new seed")
)

const (
	buildsPerFault = 8
	atOnce         = 12
)

func TestEveryAcceptedBuildGetsOneRightVerdict(t *testing.T) {
	for *seed == 0 {
		*seed = rand.Uint64()
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	// With the usual 3 attempts, so many kills would rightly end a few builds as GATE0007.
	s := gatetest.Start(t, gatetest.Options{Workers: 2, APIEnv: []string{"GATE_MAX_ATTEMPTS=20"}, WorkerEnv: gatetest.SmallWorker()})
	book := &ledger{t: t, caller: s.Caller(t), verdicts: map[string]api.Build{}}
	faults := &faults{t: t, stack: s, random: random}

	var callers sync.WaitGroup
	slots := make(chan struct{}, atOnce)
	for n, nextFault := 0, buildsPerFault; n < *builds; {
		size := 1
		if random.IntN(12) == 0 {
			size = 4 // a batch
		}
		cases := make([]expectation, size)
		for i := range cases {
			cases[i] = pick(random, n+i)
		}
		slots <- struct{}{}
		callers.Go(func() {
			book.call(cases)
			<-slots
		})
		time.Sleep(time.Duration(random.IntN(20)) * time.Millisecond)
		if n += size; n >= nextFault {
			faults.inject()
			nextFault += buildsPerFault
		}
	}
	callers.Wait()
	faults.thawing.Wait()
	s.WaitReady()

	changed := book.changed()
	stats := gatetest.Decode[api.Stats](s.Caller(t).Do("GET /v1/stats?step=900", nil), http.StatusOK)
	ended := 0
	for _, point := range stats.Points {
		ended += point.Passed + point.Failed + point.Error + point.Cancelled
	}
	// Not stats.Unfinished, which for some minutes counts the lines of an upload whose API was killed. Those never start.
	unfinished := 0
	for _, status := range []string{"queued", "running"} {
		unfinished += len(gatetest.Decode[api.BuildList](s.Caller(t).Do("GET /v1/builds?status="+status, nil), http.StatusOK).Builds)
	}
	for _, worker := range s.Workers {
		worker.Stop(syscall.SIGINT)
	}
	containers, workspaces := gatetest.Leftovers(t, s.WorkspaceRoot)
	fmt.Printf("seed %d, %d faults, %d builds tried again\naccepted          %d\nlost              %d\nwrong verdicts    %d\nchanged verdicts  %d\ncontainers left   %d\nworkspaces left   %d\n",
		*seed, faults.count, book.retried, book.accepted, book.accepted-len(book.verdicts), book.wrong, changed, len(containers), len(workspaces))
	if book.accepted < *builds || book.accepted != len(book.verdicts) || book.wrong+changed+len(containers)+len(workspaces) > 0 {
		t.Errorf("all but the first must be 0; repeat it with -seed %d -builds %d", *seed, *builds)
	}
	if ended != book.accepted || unfinished != 0 {
		t.Errorf("the gate counts %d verdicts and %d unfinished builds, for %d accepted", ended, unfinished, book.accepted)
	}
}

// expectation is a submission whose verdict is known: it passes, or has one error on brokenLine.
type expectation struct {
	submission api.Submission
	brokenLine int
}

func pick(random *rand.Rand, n int) expectation {
	e := expectation{brokenLine: random.IntN(2) * (1 + n)}
	if e.submission = gatetest.Source(n, e.brokenLine); random.IntN(10) == 0 {
		e.submission = gatetest.WithCommand(e.submission, "sleep 1")
	}
	return e
}

func (e expectation) metBy(build api.Build) bool {
	if e.brokenLine == 0 {
		return build.Ref == e.submission.Ref && build.Status == api.StatusPassed
	}
	return build.Ref == e.submission.Ref && build.Status == api.StatusFailed && build.Counts.Errors == 1 &&
		build.Diagnostics[0].Code == "CS0029" && build.Diagnostics[0].Line == e.brokenLine
}
