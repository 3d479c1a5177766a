package service

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/httpapi"
)

// smallStorage has room for three bulky submissions, and not for four.
func smallStorage(c *httpapi.Config) { c.Rules.MaxStoredBytes = 350_000 }

func bulky(n int) map[string]any { return either(fmt.Sprint(n, strings.Repeat(" ", 100_000))) }

// judged returns the route that shows a submission, once its build has ended. Nothing has read it.
func (g *gate) judged(submission any) (show, id string) {
	created := g.Do(submitCode, submission)
	token := gatetest.Decode[struct{ Token string }](created, http.StatusCreated).Token
	return "GET /judge0/submissions/" + token, g.Wait(created.Header.Get("Gate-Build")).ID
}

func TestJudge0sSubmissionsMakeRoomOnceTheyAreReadOrOld(t *testing.T) {
	g := newGate(t, bothProtocols, smallStorage)
	g.addWorker(1)
	native := g.Build(script(strings.Repeat(" ", 100_000)))
	_, unread := g.judged(bulky(1))
	show, read := g.judged(bulky(2))
	wantAnswer(t, g.Do(submitCode, bulky(3)), http.StatusServiceUnavailable, "queue is full")

	wantAnswer(t, g.Do(show, nil), http.StatusOK, "status")
	stored := g.stats().StoredBytes
	wantAnswer(t, g.Do(submitCode, either(strings.Repeat("x", 200_000))), http.StatusServiceUnavailable, "queue is full")
	if now := g.stats().StoredBytes; now > stored {
		t.Errorf("a refusal left %d more bytes stored", now-stored)
	}
	for n := range 6 {
		wantAnswer(t, g.Do(submitCode+"?wait=true", bulky(10+n)), http.StatusCreated, "status")
	}
	wantRefusal(t, g.Do("GET /v1/builds/"+read, nil), http.StatusNotFound, api.ReasonNotFound)
	g.Get(native.ID)
	g.Get(unread)

	const released = "gate:v2:released:default"
	due := time.UnixMilli(int64(g.rawRedis().ZScore(t.Context(), released, unread).Val()))
	want(t, "the wait of one that nobody reads", time.Until(due).Round(10*time.Minute), 10*time.Minute)
	must(t, g.rawRedis().ZAdd(t.Context(), released, redis.Z{Member: unread}).Err())
	g.Build(script("another", strings.Repeat(" ", 100_000)))
	wantRefusal(t, g.Do("GET /v1/builds/"+unread, nil), http.StatusNotFound, api.ReasonNotFound)
}

func TestASubmissionThatGivesWayLeavesTheFilesThatTheNewOneShares(t *testing.T) {
	g := newGate(t, bothProtocols, func(c *httpapi.Config) { c.Rules.MaxStoredBytes = 116_000 })
	g.addWorker(1)
	for range 5 {
		answer := g.Do(submitCode+"?wait=true&fields=source_code", bulky(1))
		wantAnswer(t, answer, http.StatusCreated, `"source_code":"1  `)
	}
	for _, build := range gatetest.Decode[api.BuildList](g.Do("GET /v1/builds", nil), http.StatusOK).Builds {
		g.erase("/v1/builds/" + build.ID)
	}
	want(t, "stored bytes", g.stats().StoredBytes, 0)
	want(t, "released builds", g.rawRedis().Exists(t.Context(), "gate:v2:released:default").Val(), 0)
}

func TestABatchThatWasReadAndALargeRunCodeMakeRoom(t *testing.T) {
	g := newGate(t, bothProtocols, smallStorage)
	g.addWorker(1)
	for n := range 5 {
		show, _ := g.judged(bulky(n))
		wantAnswer(t, g.Do(strings.Replace(show, "submissions/", "submissions/batch?tokens=", 1), nil), http.StatusOK, "status")
	}
	for n := range 5 {
		wantAnswer(t, g.Do(runCode, bulky(10+n)), http.StatusOK, "Success")
	}
}

func TestReadingASubmissionLeavesItForItsCallback(t *testing.T) {
	receiver := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(receiver.Close)
	g := newGate(t, bothProtocols, smallStorage, func(c *httpapi.Config) { c.Admission.Policy.WebhookAllow = []string{receiver.URL} })
	g.addWorker(1)
	for n := range 3 {
		submission := bulky(n)
		submission["callback_url"] = receiver.URL
		wantAnswer(t, g.Do(submitCode+"?wait=true", submission), http.StatusCreated, "status")
	}
	wantAnswer(t, g.Do(submitCode, bulky(3)), http.StatusServiceUnavailable, "queue is full")
}

func TestDeleteAnswersWithTheSubmissionAndFreesIt(t *testing.T) {
	g := newGate(t, bothProtocols)
	created := g.Do(submitCode, either("x"))
	path := "/judge0/submissions/" + gatetest.Decode[struct{ Token string }](created, http.StatusCreated).Token
	wantAnswer(t, g.Do("DELETE "+path, nil), http.StatusBadRequest, "cannot be deleted")
	g.addWorker(1)
	g.Wait(created.Header.Get("Gate-Build"))
	for _, scope := range []buildgate.Scope{buildgate.ScopeRead, buildgate.ScopeBuild} {
		wantAnswer(t, g.as(buildgate.DefaultTenant, time.Time{}, scope).Do("DELETE "+path, nil), http.StatusForbidden, "lacks the scope")
	}
	wantAnswer(t, g.as("other", time.Time{}).Do("DELETE "+path, nil), http.StatusNotFound, "Not Found")
	wantAnswer(t, g.Do("DELETE "+path+"?fields=source_code", nil), http.StatusOK, `{"source_code":"eA=="}`)
	wantAnswer(t, g.Do("DELETE "+path, nil), http.StatusNotFound, "Not Found")
	want(t, "stored bytes", g.stats().StoredBytes, 0)
}
