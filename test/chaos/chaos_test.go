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
	builds = flag.Int("builds", 56, "how many builds to run")
	seed   = flag.Uint64("seed", 1, "picks the builds and the faults; 0 picks a new seed")
)

const (
	buildsPerFault = 8
	atOnce         = 12
	// crowded is the most builds that have a fault after every few, and a slow one among every few. A longer run has
	// as many faults and slow builds, with more quick ones between.
	crowded = 200
)

func TestEveryAcceptedBuildGetsOneRightVerdict_long(t *testing.T) {
	for *seed == 0 {
		*seed = rand.Uint64()
	}
	random := rand.New(rand.NewPCG(*seed, 0))
	// With the usual 3 attempts, so many kills would rightly end a few builds as GATE0007.
	settings := []string{"GATE_MAX_ATTEMPTS=20", "GATE_REDIS_REPLICAS=1"}
	redis, spread := gatetest.StartSentinels(t, "redis-server"), max(*builds/crowded, 1)
	s := gatetest.Start(t, gatetest.Options{Workers: 2, RedisURL: redis.URL, APIEnv: settings, WorkerEnv: gatetest.SmallWorker()})
	book := &ledger{t: t, caller: s.Caller(t), verdicts: map[string]api.Build{}}
	faults := &faults{t: t, stack: s, redis: redis, random: random}

	var callers sync.WaitGroup
	slots := make(chan struct{}, atOnce)
	for n, nextFault := 0, buildsPerFault*spread; n < *builds; {
		size := 1
		if random.IntN(12) == 0 {
			size = 4 // a batch
		}
		cases := make([]expectation, size)
		for i := range cases {
			cases[i] = pick(random, n+i, spread)
		}
		slots <- struct{}{}
		callers.Go(func() {
			book.call(cases)
			<-slots
		})
		time.Sleep(time.Duration(random.IntN(20)) * time.Millisecond)
		if n += size; n >= nextFault {
			faults.inject()
			nextFault += buildsPerFault * spread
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
	fmt.Printf("seed %d, %d faults with %d failovers, %d builds tried again\naccepted          %d\nlost              %d\nwrong verdicts    %d\nchanged verdicts  %d\ncontainers left   %d\nworkspaces left   %d\n",
		*seed, faults.count, faults.failovers, book.retried, book.accepted, book.accepted-len(book.verdicts), book.wrong, changed, len(containers), len(workspaces))
	if book.accepted < *builds || book.accepted != len(book.verdicts) || book.wrong+changed+len(containers)+len(workspaces) > 0 {
		t.Errorf("all but the first must be 0; repeat it with -seed %d -builds %d", *seed, *builds)
	}
	if ended != book.accepted || unfinished != 0 {
		t.Errorf("the gate counts %d verdicts and %d unfinished builds, for %d accepted", ended, unfinished, book.accepted)
	}
}

// expectation is a submission whose verdict is known: it passes, has one error on brokenLine, or fails wrongCase.
type expectation struct {
	submission            api.Submission
	brokenLine, wrongCase int
}

const casesEach = 6

func pick(random *rand.Rand, n, spread int) expectation {
	kind := random.IntN(10 * spread)
	if kind == 8 || kind == 9 {
		return withCases(n, random.IntN(2)*(1+random.IntN(casesEach)), kind == 9)
	}
	e := expectation{brokenLine: random.IntN(2) * (1 + n%crowded)}
	e.submission = gatetest.Source(n, e.brokenLine)
	if kind == 0 {
		e.submission = gatetest.WithCommand(e.submission, "sleep 1")
	}
	return e
}

// withCases returns a program that is slow enough for a fault to fall between its cases. Most share their case data.
// An interactive one gets its input from a checker, which also judges its answer.
func withCases(n, wrongCase int, interactive bool) expectation {
	source := fmt.Sprintf("Thread.Sleep(100); Console.WriteLine(2 * int.Parse(Console.ReadLine()!)); // %d", n)
	tests := &api.Tests{TimeoutMS: 120_000}
	if interactive {
		const checker = "Console.WriteLine(File.ReadAllText(args[0])); return Console.ReadLine() == File.ReadAllText(args[1]) ? 42 : 43;"
		tests.Checker = &api.Checker{Files: []api.File{api.NewFile("C.cs", []byte(checker), "")}, Protocol: api.ProtocolKattis, Interactive: true}
	}
	for number := 1; number <= casesEach; number++ {
		expected := fmt.Sprint(2 * number)
		if number == wrongCase {
			expected = "odd"
		}
		tests.Cases = append(tests.Cases, api.Case{Stdin: fmt.Sprint(number), Expect: api.Expect{Stdout: &expected}})
	}
	files := []api.File{api.NewFile("P.cs", []byte(source), "")}
	return expectation{submission: api.Submission{Ref: fmt.Sprint(n), Files: files, Tests: tests}, wrongCase: wrongCase}
}

func (e expectation) metBy(build api.Build) bool {
	failedOnce := build.Status == api.StatusFailed && build.Counts.Errors == 1
	switch {
	case build.Ref != e.submission.Ref, e.submission.Tests != nil && (build.Tests == nil || len(build.Tests.Results) != casesEach):
		return false
	case e.wrongCase > 0:
		return failedOnce && build.Tests.Counts.Passed == casesEach-1 && build.Tests.Results[e.wrongCase-1].Outcome == api.TestWrongOutput
	case e.brokenLine > 0:
		return failedOnce && build.Diagnostics[0].Code == "CS0029" && build.Diagnostics[0].Line == e.brokenLine
	}
	return build.Status == api.StatusPassed
}
