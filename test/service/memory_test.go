package service

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/budget"
	"github.com/buildgate/buildgate/internal/service/httpapi"
)

// beginUpload sends a request's head and the start of its body, and no more.
func (g *gate) beginUpload(path string, length int, start string) net.Conn {
	g.t.Helper()
	conn, err := net.Dial("tcp", strings.TrimPrefix(g.URL, "http://"))
	must(g.t, err)
	g.t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: gate\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n%s", path, g.Token, length, start)
	must(g.t, err)
	return conn
}

func (g *gate) waitInFlight(what string, is func(bytes float64) bool) {
	g.t.Helper()
	gatetest.Eventually(g.t, patience, what, func() bool { return is(g.metric("gate_in_flight_bytes")) })
}

func TestPastTheBudgetLargeRequestsAreRefusedAndSmallOnesGoOn(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.InFlightBytes, c.Pace.Slack = 32<<20, time.Hour })
	g.addWorker(1)
	stalled := g.beginUpload("/v1/builds", 10<<20, "{")
	g.waitInFlight("the upload holds its memory", func(bytes float64) bool { return bytes >= 20<<20 })
	large, other := script(strings.Repeat("x", 1<<20)), g.as("other", time.Time{}) // more than a share of this budget
	others := make(chan gatetest.Answer)
	go func() {
		answer, _ := other.Try("POST /v1/builds", large)
		others <- answer
	}()
	want(t, "another's small build", other.Build(script("print")).Status, api.StatusPassed)
	want(t, "its own small build", g.Build(script("print")).Status, api.StatusPassed)
	own, another := g.Do("POST /v1/batches", jsonOf(large)), <-others
	wantRefusal(t, own, http.StatusTooManyRequests, api.ReasonQueueFull)
	wantRefusal(t, another, http.StatusServiceUnavailable, api.ReasonUnavailable)
	want(t, "Retry-After", own.Header.Get("Retry-After")+another.Header.Get("Retry-After"), "51")

	must(t, stalled.Close())
	want(t, "afterwards", g.Build(large).Status, api.StatusPassed)
	g.waitInFlight("all is given back", func(bytes float64) bool { return bytes == 0 })
}

func TestSlowUploadPastItsShareGivesWayToAnotherTenant(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.Pace.Slack = time.Hour })
	slow := g.beginUpload("/v1/builds", 96<<20, "{")
	g.waitInFlight("the upload holds its memory", func(bytes float64) bool { return bytes >= 192<<20 })
	other := g.as("other", time.Time{})
	other.Submit(withFiles(6, 3<<20))
	must(t, slow.SetReadDeadline(time.Now().Add(patience)))
	response, err := http.ReadResponse(bufio.NewReader(slow), nil)
	must(t, err)
	want(t, "the slow one", response.StatusCode, http.StatusTooManyRequests)
	must(t, response.Body.Close())
}

func withFiles(count, size int) (sub api.Submission) {
	for i := range count {
		sub.Files = append(sub.Files, file(fmt.Sprintf("F%d.cs", i), fmt.Sprint("file ", i, strings.Repeat("x", size)), ""))
	}
	return sub
}

func TestWaitingHoldsNoneOfWhatWasSent(t *testing.T) {
	g := newGate(t)
	go func() { _, _ = g.Try("POST /v1/builds?wait=60", script(strings.Repeat("x", 2<<20))) }()
	gatetest.Eventually(t, patience, "it is stored", func() bool { return g.stats().Unfinished == 1 })
	gatetest.Eventually(t, patience/2, "all is given back", func() bool { return g.metric("gate_in_flight_bytes") == 0 })
}

func TestAWaitingRoundHoldsNoneOfItsBase(t *testing.T) {
	g := newGate(t)
	var large api.Submission
	for n := range 2000 {
		large.Files = append(large.Files, api.NewFile(fmt.Sprint("F", n, ".cs"), []byte("x"), ""))
	}
	round := script("x")
	round.Base = g.Submit(large).ID
	go func() { _, _ = g.Try("POST /v1/builds?wait=60", round) }()
	gatetest.Eventually(t, patience, "it is stored", func() bool { return g.stats().Unfinished == 2 })
	gatetest.Eventually(t, patience/2, "all is given back", func() bool { return g.metric("gate_in_flight_bytes") == 0 })
}

func TestTenantsOpenRequestsAreBounded(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.InFlightBytes = budget.Least })
	build := g.Submit(script("print"))
	for range 256 {
		response, err := g.Open("GET /v1/builds/"+build.ID+"/events", nil)
		must(t, err)
		t.Cleanup(func() { _ = response.Body.Close() })
	}
	want(t, "limit", wantRefusal(t, g.Do("GET /v1/builds", nil), http.StatusTooManyRequests, api.ReasonQueueFull).Limit, 256)
	want(t, "another's", g.as("other", time.Time{}).Do("GET /v1/builds", nil).Status, http.StatusOK)
}

func TestUploadThatTricklesIsRefusedInPlainWords(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.Pace.Slack = time.Second })
	for _, path := range []string{"/v1/builds", "/v1/batches"} {
		conn := g.beginUpload(path, 3<<20, strings.Repeat(" ", 2<<20)) // a fast start earns nothing
		go func() {
			for err := error(nil); err == nil; time.Sleep(50 * time.Millisecond) {
				_, err = conn.Write([]byte(" "))
			}
		}()
		must(t, conn.SetReadDeadline(time.Now().Add(patience/2)))
		response, err := http.ReadResponse(bufio.NewReader(conn), nil)
		must(t, err)
		body, _ := io.ReadAll(response.Body)
		must(t, response.Body.Close())
		if response.StatusCode != http.StatusBadRequest || !strings.Contains(string(body), "least rate") || strings.Contains(string(body), "tcp") {
			t.Errorf("%s: %d %s", path, response.StatusCode, body)
		}
	}
}

// traffic returns the bytes that Redis has received and sent.
func (g *gate) traffic() (total int) {
	stats := g.rawRedis().InfoMap(g.t.Context(), "stats").Val()["Stats"]
	for _, name := range []string{"total_net_input_bytes", "total_net_output_bytes"} {
		n, err := strconv.Atoi(stats[name])
		must(g.t, err)
		total += n
	}
	return total
}

func TestLargeFilesTravelInPiecesAndOnlyOnce(t *testing.T) {
	g := newGate(t)
	g.addWorker(1)
	must(t, g.rawRedis().ConfigSet(t.Context(), "client-query-buffer-limit", "2mb").Err())
	sub := api.Submission{Files: []api.File{
		file("A.cs", "print a\n"+strings.Repeat("é\"\x01€<", 400_000), "ann"), file("B.cs", "", ""),
		file("C.txt", strings.Repeat("\xff\xfe\x00", 800_000), ""), file("D.cs", "print d", ""),
		{Path: "E.cs", Content: new("secret"), Hidden: true}, file("F.cs", "print d", ""),
	}}
	base := g.Build(sub)
	want(t, "output", base.Output, "a\nd\nd\n")

	before := g.traffic()
	round := g.Build(api.Submission{Base: base.ID, Files: []api.File{file("G.cs", "print g", "")}})
	sub.Files[3] = file("D.cs", "print again", "")
	want(t, "outputs", round.Output+g.Build(sub).Output, "a\nd\nd\ng\n"+"a\nagain\nd\n")
	if moved := g.traffic() - before; moved > 1<<20 {
		t.Errorf("a round, and the files sent again, moved %d bytes through Redis", moved)
	}

	sub.Files[3], sub.Files[4].Content = file("D.cs", "print d", ""), nil
	shown := gatetest.Decode[api.FileList](g.Do("GET /v1/builds/"+base.ID+"/files", nil), http.StatusOK)
	want(t, "the files come back as they were sent", jsonOf(shown.Files) == jsonOf(sub.Files), true)
}

func TestRoundStillSeesItsBasesBuildLogic(t *testing.T) {
	g := newGate(t)
	for _, files := range [][]api.File{
		{file("A.cs", "", ""), file("A.csproj", `<Project Sdk="Microsoft.NET.Sdk"><Target Name="X"/></Project>`, "")},
		{file("A.cs", "#:property PreBuildEvent=x\n", "")},
	} {
		base := g.Submit(api.Submission{Files: files})
		round := api.Submission{Base: base.ID, Files: []api.File{file("notes.txt", "", "")}}
		want(t, "logic", base.Evidence.BuildLogic, api.LogicSubmission)
		wantRefusal(t, g.as("default", time.Time{}, "build").Do("POST /v1/builds", round), http.StatusForbidden, api.ReasonInsufficientScope)
	}
	plain := `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>`
	base := g.Submit(api.Submission{Files: []api.File{file("A.cs", "", ""), file("A.csproj", plain, "")}})
	want(t, "a declarative base's round", g.Submit(api.Submission{Base: base.ID}).Lane, api.LaneFast)
}

func TestLargeVerdictsAreListedWholeAcrossPages(t *testing.T) {
	g := newGate(t)
	g.addWorker(2)
	var body strings.Builder
	for i := range 12 {
		body.WriteString(jsonOf(manyErrors(1000, i)) + "\n")
	}
	batch := g.waitBatch(g.submitBatch(body.String()).ID)
	first := gatetest.Decode[api.BuildList](g.Do("GET /v1/builds?limit=11", nil), http.StatusOK)
	rest := gatetest.Decode[api.BuildList](g.Do("GET /v1/builds?cursor="+first.Next, nil), http.StatusOK)
	results := g.Results(batch.ID)
	want(t, "pages and results", fmt.Sprint(len(first.Builds), len(rest.Builds), len(results), rest.Next == ""), "11 1 12 true")
	for i, build := range append(first.Builds, rest.Builds...) {
		want(t, "build", jsonOf(build) == jsonOf(results[11-i].Build), true)
	}
}

func TestBatchOfTooManyLinesIsRefusedBeforeAnyIsStored(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.MaxBatchLines = 1500 })
	wantRefusal(t, g.Do("POST /v1/batches", strings.TrimSpace(lines(1501, "print"))), http.StatusRequestEntityTooLarge, api.ReasonTooLarge)
	want(t, "the tenant has stored something", g.rawRedis().Exists(t.Context(), "gate:v2:tenants").Val(), 0)
	want(t, "blank lines do not count", g.submitBatch(strings.ReplaceAll(lines(1500, "print"), "\n", "\r\n\r\n")).Total, 1500)
}

func TestWorkerLoadsOnlyAsManySourcesAsFitItsBudget(t *testing.T) {
	g := newGate(t)
	g.workerBytes = budget.Least
	w := g.addWorker(3)
	var builds []api.Build
	for i := range 2 {
		builds = append(builds, g.Submit(script("hold", strings.Repeat(fmt.Sprint(i), 4_000_000))))
	}
	w.waitHolding(1)
	g.WaitFor(builds[1].ID, api.StatusRunning)
	want(t, "another's small build", g.as("other", time.Time{}).Build(script("print")).Status, api.StatusPassed)
	time.Sleep(500 * time.Millisecond) // in which the second would be loaded
	_, held, _ := w.state()
	want(t, "large builds under way", held, 1)
	close(w.release)
	for _, build := range builds {
		want(t, "attempts", g.Wait(build.ID).Attempts, 1)
	}
}
