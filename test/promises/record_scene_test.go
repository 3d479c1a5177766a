package promises

import (
	"net/http"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

const (
	contract = "public interface IPrices { int Of(string item); }\n"
	echo     = `Console.WriteLine(args[0] + " " + Console.ReadLine()); Console.Error.WriteLine("done");`
	warning  = "public class Unused { void M() { int n; } }\n"
)

// scene is what a recording asks of a release: a little of everything that it stores.
type scene struct {
	t                 *testing.T
	stack             *gatetest.Stack
	caller            gatetest.Caller
	binaries, webhook string

	// keyed holds the requests that had an idempotency key. The rest are ids.
	keyed                             []request
	brokenRound, lastRound            string
	hiddenCases, hiddenSuite          string
	endedBatch, halfDone, queuedBatch string
	pendingHook, laterHook            string
}

func (s *scene) play() {
	s.endWithoutAWorker()
	worker := s.stack.AddWorker()
	s.stack.WaitReady()
	s.endBuilds()
	s.endChain()
	s.endTests()
	s.leaveABatchHalfDone(worker)
	s.leaveBuildsQueued()
}

func (s *scene) endWithoutAWorker() {
	s.stack.SwitchTo(s.binaries, "GATE_QUEUE_TIMEOUT=1s")
	s.build(gatetest.Source(1, 0), api.StatusError)
	s.stack.SwitchTo(s.binaries, "GATE_QUEUE_TIMEOUT="+century)
	id := s.caller.Submit(gatetest.Source(2, 0)).ID
	s.caller.Do("POST /v1/builds/"+id+"/cancel", nil)
	s.caller.WaitFor(id, api.StatusCancelled)
}

func (s *scene) endBuilds() {
	passed := gatetest.Source(3, 0)
	passed.Labels = map[string]string{"team": "café"}
	s.caller.Wait(s.post("/v1/builds", "ended-build", encode(s.t, passed)))
	if !s.caller.Build(passed).Cached {
		s.t.Fatal("want a verdict from the cache")
	}

	full := gatetest.Source(4, 2)
	full.Options.Lane = api.LaneFull
	full.Files = append(full.Files, api.NewFile("logo.bin", []byte{0xff, 0, 0xfe}, "designer"))
	s.build(full, api.StatusFailed)
	s.build(program(echo), api.StatusPassed)

	s.endedBatch = s.post("/v1/batches", "ended-batch", encodeLines(s.t, []api.Submission{gatetest.Source(5, 0)}))
	gatetest.Decode[api.Batch](s.caller.Do("GET /v1/batches/"+s.endedBatch+"?wait=120", nil), http.StatusOK)
}

func (s *scene) endChain() {
	labels := map[string]string{"chain": "shop"}
	first := s.build(api.Submission{
		Labels: labels, Protect: []string{"Contracts/**"},
		Options: api.Options{WarningsAsErrors: new(true)}, Limits: api.Limits{TimeoutMS: 170_000},
		Files: []api.File{file("Contracts/IPrices.cs", contract, "lead"), file("Old.cs", "public class Old { }\n", "lead")},
	}, api.StatusPassed)
	s.brokenRound = s.build(api.Submission{
		Labels: labels, Base: first, Delete: []string{"Old.cs"},
		Files: []api.File{customer("Cart", "Price"), customer("Till", "Cost")},
	}, api.StatusFailed)
	s.lastRound = s.build(api.Submission{
		Labels: labels, Base: s.brokenRound, Protect: []string{"Cart.cs"},
		Files: []api.File{customer("Cart", "Of"), customer("Till", "Of")},
	}, api.StatusPassed)
}

// leaveABatchHalfDone stops the worker during a slow line, which leaves lines that have ended, were put back, are
// queued, and wait for their turn.
func (s *scene) leaveABatchHalfDone(worker *gatetest.Process) {
	refused := api.Submission{Ref: "refused", Files: []api.File{file("../Out.cs", "", "")}}
	lines := []api.Submission{
		gatetest.Source(6, 0), gatetest.Source(7, 1), refused, program("Thread.Sleep(2000); " + echo),
		gatetest.Source(8, 0), gatetest.Source(9, 3), gatetest.Source(10, 0),
		withCases(file("Program.cs", "Console.WriteLine(2 * int.Parse(Console.ReadLine()!));", "")), withCases(doubler("n * n")),
	}
	for i := range lines {
		lines[i].Labels = map[string]string{"problem": strconv.Itoa(i % 2)}
	}
	s.halfDone = s.post("/v1/batches", "open-batch", encodeLines(s.t, lines))
	gatetest.Eventually(s.t, time.Minute, "the slow line runs", func() bool {
		return s.caller.Results(s.halfDone)[3].Build.Status == api.StatusRunning
	})
	worker.Stop(syscall.SIGINT)
	batch := gatetest.Decode[api.Batch](s.caller.Do("GET /v1/batches/"+s.halfDone, nil), http.StatusOK)
	if batch.Done < 3 || batch.Done > 5 { // the last two lines have queues of their own
		s.t.Fatalf("want 3 to 5 lines done, got %+v", batch)
	}
}

// leaveBuildsQueued queues builds whose verdicts show whether their stored options, baseline and webhook were read.
func (s *scene) leaveBuildsQueued() {
	strict := api.Submission{Files: []api.File{file("Unused.cs", warning, "")}, Options: api.Options{WarningsAsErrors: new(true)}}
	s.post("/v1/builds", "queued-build", encode(s.t, strict))
	round := api.Submission{Base: s.brokenRound, Files: []api.File{customer("Cart", "Of")}, Webhook: s.webhook}
	s.laterHook = s.caller.Submit(round).ID

	s.caller.Submit(withCases(doubler("n + n")))
	s.caller.Submit(api.Submission{Base: s.hiddenSuite, Files: []api.File{doubler("2 * n")}})
	lines := []api.Submission{withCases(doubler("n * 2")), withCases(doubler("n * 3")), withCases(doubler("n << 1")), withCases(doubler("n + 2"))}
	s.queuedBatch = s.post("/v1/batches", "queued-batch", encodeLines(s.t, lines))

	// It comes last, so that its webhook has used up few attempts.
	hooked := gatetest.Source(11, 0)
	hooked.Webhook = s.webhook
	s.pendingHook = s.caller.Submit(hooked).ID
	s.caller.Do("POST /v1/builds/"+s.pendingHook+"/cancel", nil)
}

// conflicts returns the keyed requests with other bodies.
func (s *scene) conflicts() (requests []request) {
	for _, q := range s.keyed {
		q.Body = strings.NewReplacer("public class", "class", "twice", "double").Replace(q.Body)
		requests = append(requests, q)
	}
	return requests
}

// trespasses returns rounds that change, add and delete what the first and the last round protected.
func (s *scene) trespasses() []request {
	return s.submissions("POST /v1/builds",
		api.Submission{Base: s.lastRound, Files: []api.File{file("Contracts/IPrices.cs", "public interface IPrices { }", "")}},
		api.Submission{Base: s.lastRound, Files: []api.File{file("Contracts/More.cs", "class More { }", "")}},
		api.Submission{Base: s.lastRound, Delete: []string{"Cart.cs"}},
		api.Submission{Base: s.hiddenSuite, Delete: []string{"main_test.go"}},
		api.Submission{Base: s.hiddenCases, Tests: &api.Tests{Cases: []api.Case{{}}}},
		api.Submission{Base: s.hiddenCases, Files: []api.File{file("main.go", "package main", "stranger")}},
	)
}

// rounds returns ones that need their base's files, its diagnostics and authors, its options, its cases and its suite.
func (s *scene) rounds() []request {
	return s.submissions("POST /v1/builds?wait=120",
		api.Submission{Base: s.lastRound, Files: []api.File{customer("Shelf", "Of")}},
		api.Submission{Base: s.brokenRound, Files: []api.File{customer("Till", "Of"), customer("Shelf", "Tag")}},
		api.Submission{Base: s.lastRound, Files: []api.File{file("Unused.cs", warning, "")}},
		api.Submission{Base: s.hiddenCases, Files: []api.File{doubler("n - -n")}},
		api.Submission{Base: s.hiddenSuite, Files: []api.File{doubler("n - -n")}},
	)
}

func (s *scene) submissions(route string, submissions ...api.Submission) (requests []request) {
	for _, submission := range submissions {
		requests = append(requests, request{Route: route, Body: string(encode(s.t, submission))})
	}
	return requests
}

// build returns the id of a build that has ended with that status.
func (s *scene) build(submission api.Submission, want api.Status) string {
	s.t.Helper()
	build := s.caller.Build(submission)
	if build.Status != want {
		s.t.Fatalf("want %s, got %+v", want, build)
	}
	return build.ID
}

// post submits a build or a batch with an idempotency key, and returns its id.
func (s *scene) post(path, key string, body []byte) string {
	q := request{Route: "POST " + path, Key: key, Body: string(body)}
	s.keyed = append(s.keyed, q)
	answer := s.send([]request{q}, http.StatusOK, http.StatusAccepted)[0].Answer
	return decode[struct{ ID string }](s.t, answer).ID
}

func file(path, content, author string) api.File { return api.NewFile(path, []byte(content), author) }

// customer returns a class that calls a method of the contract, which has only Of.
func customer(class, method string) api.File {
	content := "public class " + class + " { public int Total(IPrices prices) => prices." + method + "(\"tea\"); }\n"
	return file(class+".cs", content, strings.ToLower(class)+"-team")
}

func program(source string) api.Submission {
	input := &api.Run{Args: []string{"hello"}, Stdin: "world\n"}
	return api.Submission{Files: []api.File{file("Program.cs", source, "")}, Run: input}
}
