package chaos

import (
	"bytes"
	"encoding/json"
	"net/http"
	"reflect"
	"sync"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// givenUp is how long the gate may go without any verdict before a build that still has none counts as lost. A bound on
// the build's own wait would count a slow machine's queue.
const givenUp = 4 * time.Minute

// ledger keeps what callers were told.
type ledger struct {
	t      *testing.T
	caller gatetest.Caller

	mu                       sync.Mutex
	accepted, wrong, retried int
	progress                 time.Time            // of the last build that was accepted or ended
	verdicts                 map[string]api.Build // the first that was seen, by id
}

// call submits one build, or a batch of several, as a careful caller does, and notes the verdicts.
func (l *ledger) call(cases []expectation) {
	var body bytes.Buffer
	for _, c := range cases {
		_ = json.NewEncoder(&body).Encode(c.submission)
	}
	route := "POST /v1/builds"
	if len(cases) > 1 {
		route = "POST /v1/batches"
	}
	answer, ok := l.insist(route, body.String(), "Idempotency-Key", cases[0].submission.Ref)
	if !ok {
		return
	}
	l.mu.Lock()
	l.accepted, l.progress = l.accepted+len(cases), time.Now()
	l.mu.Unlock()

	location := answer.Header.Get("Location")
	for ok && !l.stalled() {
		if answer, ok = l.insist("GET "+location+"?wait=5", nil); answer.Status == http.StatusOK {
			break
		}
	}
	if len(cases) == 1 {
		var build api.Build
		_ = json.Unmarshal(answer.Body, &build) // what is no verdict counts as lost
		l.note(cases[0], build)
		return
	}
	answer, _ = l.insist("GET "+location+"/results", nil)
	for line := range bytes.Lines(answer.Body) {
		var result api.BatchResult
		if json.Unmarshal(line, &result) == nil && result.Build != nil {
			l.note(cases[result.Line-1], *result.Build)
		}
	}
}

func (l *ledger) stalled() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Since(l.progress) > givenUp
}

// insist repeats a request while the API or Redis is away.
func (l *ledger) insist(route string, body any, header ...string) (answer gatetest.Answer, ok bool) {
	var err error
	for start := time.Now(); time.Since(start) < givenUp; time.Sleep(100 * time.Millisecond) {
		if answer, err = l.caller.Try(route, body, header...); err == nil && answer.Status != http.StatusServiceUnavailable {
			break
		}
	}
	if ok = err == nil && answer.Status < http.StatusBadRequest; !ok {
		l.t.Errorf("%s: %v %s", route, err, answer.Body)
	}
	return answer, ok
}

func (l *ledger) note(c expectation, build api.Build) {
	if !build.Status.Ended() {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.verdicts[build.ID], l.progress = build, time.Now()
	if build.Attempts > 1 {
		l.retried++
	}
	if !c.metBy(build) {
		l.wrong++
		l.t.Errorf("build %s, broken on line %d, ended %s: %+v", c.submission.Ref, c.brokenLine, build.Status, build.Diagnostics)
	}
}

// changed counts the verdicts that no longer read as they first did.
func (l *ledger) changed() (count int) {
	for id, first := range l.verdicts {
		var now api.Build
		if answer, _ := l.insist("GET /v1/builds/"+id, nil); json.Unmarshal(answer.Body, &now) != nil || !reflect.DeepEqual(first, now) {
			count++
		}
	}
	return count
}
