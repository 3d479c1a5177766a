package service

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/httpapi"
)

const (
	runCode    = "POST /sandboxfusion/run_code"
	submitCode = "POST /judge0/submissions"
)

func bothProtocols(c *httpapi.Config) { c.Protocols = []string{"judge0", "sandboxfusion"} }

// either is a request that both protocols take, since each ignores the other's fields.
func either(code string) map[string]any {
	return map[string]any{"language": "csharp", "code": code, "language_id": 51, "source_code": code}
}

func wantAnswer(t *testing.T, answer gatetest.Answer, status int, part string) {
	t.Helper()
	if answer.Status != status || !bytes.Contains(answer.Body, []byte(part)) {
		t.Errorf("want %d with %s, got %d: %.600s", status, part, answer.Status, answer.Body)
	}
}

func TestAProtocolIsOffUnlessItIsNamed(t *testing.T) {
	g := newGate(t, func(c *httpapi.Config) { c.Protocols = []string{"judge0"} })
	wantRefusal(t, g.Do(runCode, either("x")), http.StatusNotFound, api.ReasonNotFound)
	wantAnswer(t, g.Do(submitCode, either("x")), http.StatusCreated, "token")
	g.config.Protocols = []string{"judge1"}
	if _, err := httpapi.New(t.Context(), g.dispatcher, g.config); err == nil || !strings.Contains(err.Error(), "GATE_PROTOCOLS") {
		t.Errorf("an unknown protocol gives %v", err)
	}
}

func TestAProtocolNeverReportsAGateFaultAsWrongCode(t *testing.T) {
	g := newGate(t, bothProtocols)
	g.addWorker(1)
	wantAnswer(t, g.Do(runCode, either("unisolated")), http.StatusOK, `"status":"SandboxError"`)
	wantAnswer(t, g.Do(submitCode+"?wait=true", either("unisolated")), http.StatusCreated, `"Internal Error"`)
}

func TestRunCodesBuildsAreKeptForMinutesAndJudge0sForTheUsualTime(t *testing.T) {
	g := newGate(t, bothProtocols)
	g.addWorker(1)
	g.Do(runCode, either("a"))
	g.Do(submitCode+"?wait=true", either("b"))
	var hours []float64
	for _, due := range g.rawRedis().ZRangeWithScores(t.Context(), "gate:v2:expiry", 0, -1).Val() {
		hours = append(hours, time.Until(time.UnixMilli(int64(due.Score))).Round(time.Hour).Hours())
	}
	want(t, "hours until each expires", fmt.Sprint(hours), "[0 24]")
}

func TestAProtocolKeepsScopesAndTenants(t *testing.T) {
	g := newGate(t, bothProtocols)
	for _, scope := range []buildgate.Scope{buildgate.ScopeBuild, buildgate.ScopeRun} {
		limited := g.as("limited", time.Time{}, scope)
		wantAnswer(t, limited.Do(runCode, either("x")), http.StatusForbidden, "lacks the scope")
		wantAnswer(t, limited.Do(submitCode, either("x")), http.StatusForbidden, "lacks the scope")
	}
	created := g.Do(submitCode, either("x"))
	show := "GET /judge0/submissions/" + gatetest.Decode[struct{ Token string }](created, http.StatusCreated).Token
	wantAnswer(t, g.Do(show, nil), http.StatusOK, `"In Queue"`)
	wantAnswer(t, g.as("other", time.Time{}).Do(show, nil), http.StatusNotFound, "Not Found")
	g.Do("POST /v1/builds/"+created.Header.Get("Gate-Build")+"/cancel", nil)
	wantAnswer(t, g.Do(show, nil), http.StatusOK, `"Internal Error"`)
	g.erase("/v1/builds/" + created.Header.Get("Gate-Build"))
	wantAnswer(t, g.Do(show, nil), http.StatusNotFound, "Not Found")
}

func TestAFullQueueIsEachProtocolsSignToTryAgain(t *testing.T) {
	g := newGate(t, bothProtocols, func(c *httpapi.Config) { c.Rules.MaxUnfinished = 1 })
	batch := map[string]any{"submissions": []any{either("x"), either("y")}}
	wantAnswer(t, g.Do(submitCode+"/batch", batch), http.StatusServiceUnavailable, `"error":"queue is full"`)
	wantAnswer(t, g.Do(submitCode, either("x")), http.StatusCreated, "token") // the batch left nothing in the queue
	wantAnswer(t, g.Do(runCode, either("x")), http.StatusGatewayTimeout, "detail")
}

func TestRunCodeCancelsABuildThatNobodyWaitsFor(t *testing.T) {
	g := newGate(t, bothProtocols)
	worker := g.addWorker(1)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, g.URL+"/sandboxfusion/t/the-token/run_code",
		strings.NewReader(`{"language": "csharp", "code": "hold", "run_timeout": 600}`))
	must(t, err)
	go func() {
		if response, err := http.DefaultClient.Do(request); err == nil {
			_ = response.Body.Close()
		}
	}()
	worker.waitHolding(1)
	leave()
	worker.waitHolding(0)

	hurried := either("hold")
	hurried["compile_timeout"], hurried["run_timeout"] = 0.001, 0.001
	late := g.Do(runCode, hurried)
	wantAnswer(t, late, http.StatusGatewayTimeout, "try again")
	want(t, "its build", g.Wait(late.Header.Get("Gate-Build")).Status, api.StatusCancelled)
}

func TestAnArchiveCountsAgainstTheTenantsMemoryAsItUnpacks(t *testing.T) {
	g := newGate(t, bothProtocols, func(c *httpapi.Config) { c.InFlightBytes, c.Pace.Slack = 32<<20, time.Hour })
	g.beginUpload("/v1/builds", 10<<20, "{")
	g.waitInFlight("an upload holds the tenant's share", func(bytes float64) bool { return bytes >= 20<<20 })

	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for n := range 3 {
		entry, err := writer.Create(fmt.Sprint("zeros", n))
		must(t, err)
		_, err = entry.Write(make([]byte, 3<<20))
		must(t, err)
	}
	must(t, writer.Close())
	submission := either("x")
	wantAnswer(t, g.Do(submitCode, submission), http.StatusCreated, "token")
	submission["additional_files"] = archive.Bytes()
	wantAnswer(t, g.Do(submitCode, submission), http.StatusServiceUnavailable, "share of the gate's memory")
}

func TestJudge0OffersOnlyTheLanguagesThatAWorkerServes(t *testing.T) {
	g := newGate(t, bothProtocols)
	g.addWorker(1)
	wantAnswer(t, g.Do("GET /judge0/languages", nil), http.StatusOK, `[{"id":51,"name":"C# (.NET SDK )"}]`)
	wantAnswer(t, g.Do("GET /judge0/languages/50", nil), http.StatusNotFound, "Not Found")
	wantAnswer(t, g.Do(submitCode, map[string]any{"language_id": 50, "source_code": "x"}), http.StatusUnprocessableEntity, "no live worker")
}

// Requests that each held a part, and then asked for the rest, would be refused to end their wait for each other.
func TestALargeRequestTakesAllItsMemoryBeforeItIsRead(t *testing.T) {
	g := newGate(t, bothProtocols, func(c *httpapi.Config) { c.Pace.Slack = time.Hour })
	g.beginUpload("/sandboxfusion/run_code", 10<<20, "{")
	g.waitInFlight("it holds its four copies", func(bytes float64) bool { return bytes >= 40<<20 })
}

func TestAProjectFileAmongARequestsFilesIsOnlyData(t *testing.T) {
	g := newGate(t, bothProtocols)
	g.addWorkerFor([]string{"cpp"}, "digest", 1)
	request := map[string]any{"language": "cpp", "code": "x", "files": map[string][]byte{"CMakeLists.txt": []byte("project(a)")}}
	wantAnswer(t, g.as("limited", time.Time{}, buildgate.ScopeBuild, buildgate.ScopeRun).Do(runCode, request), http.StatusOK, "Success")
}
