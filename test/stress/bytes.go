package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// This file has the kinds of greed that are for memory.

const projectFiles = 15

// padding fills a source to 4 MB, as JSON.
var padding = bytes.Repeat([]byte("// "+strings.Repeat("x", 996)+`\n`), 4000)

// project returns the body of a 60 MB submission, whose files no other has.
func (a *arena) project() (body io.Reader, size int64) {
	var parts []io.Reader
	add := func(text []byte) { parts, size = append(parts, bytes.NewReader(text)), size+int64(len(text)) }
	before := `{"files":[`
	for i := range projectFiles {
		add(fmt.Appendf(nil, `%s{"path":"F%d.cs","content":"class F%d {}\n`, before, i, a.serial.Add(1)))
		add(padding)
		before = `"},`
	}
	add([]byte(`"}]}`))
	return io.MultiReader(parts...), size
}

// post sends a body of a known size, or else in chunks.
func (a *arena) post(body io.Reader, size int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, a.stack.URL+"/v1/builds", body)
	a.must(err)
	request.ContentLength = size
	request.Header.Set("Authorization", "Bearer "+a.greedy.Token)
	return http.DefaultClient.Do(request)
}

func (a *arena) storeProject() (id string) {
	body, _ := a.project()
	build := gatetest.Decode[api.Build](a.greedy.Do("POST /v1/builds?wait=240", body), http.StatusOK)
	a.expect(build.Status == api.StatusPassed, "the 60 MB project ended %s: %v", build.Status, build.Diagnostics)
	return build.ID
}

// outcome reads an answer to its end, and says what kind it was.
func outcome(response *http.Response, err error) string {
	if err != nil {
		return "cut off while sending"
	}
	defer func() { _ = response.Body.Close() }()
	switch _, err := io.Copy(io.Discard, response.Body); {
	case err != nil:
		return "broken"
	case response.StatusCode/100 == 2:
		return "served"
	case response.Header.Get("Retry-After") != "":
		return "told to retry"
	}
	return fmt.Sprint("refused with ", response.StatusCode)
}

// tally makes n requests at once, and counts their outcomes. It expects some of the first kind, and only those kinds.
func (a *arena) tally(n int, kinds []string, request func(i int) string) string {
	outcomes, start := make([]string, n), time.Now()
	atOnce(n, func(i int) { outcomes[i] = request(i) })
	a.expect(slices.Contains(outcomes, kinds[0]), "no request was %s: %q", kinds[0], outcomes)
	counts := map[string]int{}
	for _, outcome := range outcomes {
		counts[outcome]++
		a.expect(slices.Contains(kinds, outcome), "a request was %s", outcome)
	}
	var said []string
	for _, kind := range kinds {
		if counts[kind] > 0 {
			said = append(said, fmt.Sprint(counts[kind], " ", kind))
		}
	}
	return fmt.Sprintf("%s, in %.1f s", strings.Join(said, ", "), time.Since(start).Seconds())
}

func (a *arena) readFiles(id string) string {
	return a.tally(16, []string{"served", "told to retry"}, func(int) string {
		return outcome(a.greedy.Open("GET /v1/builds/"+id+"/files", nil)) //nolint:bodyclose // outcome closes it
	})
}

func (a *arena) sendRounds(base string) string {
	before := a.redisTotal(a.redis, "Memory", "used_memory")
	got := a.tally(24, []string{"served"}, func(int) string {
		round := a.small()
		round.Base = base
		return outcome(a.greedy.Open("POST /v1/builds", round)) //nolint:bodyclose // outcome closes it
	})
	grown := a.redisTotal(a.redis, "Memory", "used_memory") - before
	time.Sleep(5 * time.Second) // in which the worker is at them
	a.deleteAll()
	return fmt.Sprintf("%s; Redis grew by %.1f MB", got, grown/1e6)
}

func (a *arena) upload() string {
	defer a.deleteAll()
	// A client that is still sending when the API gives up on the rest may never read its refusal.
	return a.tally(32, []string{"served", "told to retry", "cut off while sending"}, func(i int) string {
		body, size := a.project()
		if i%4 == 3 {
			size = -1
		}
		return outcome(a.post(body, size)) //nolint:bodyclose // outcome closes it
	})
}

func (a *arena) stall() string {
	return a.tally(16, []string{"refused with 400", "told to retry"}, func(int) string {
		conn, err := net.Dial("tcp", strings.TrimPrefix(a.stack.URL, "http://"))
		a.must(err)
		defer func() { _ = conn.Close() }()
		go func() {
			body, size := a.project()
			_, err := fmt.Fprintf(conn, "POST /v1/builds HTTP/1.1\r\nHost: gate\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", a.greedy.Token, size)
			for next := size - 1e6; err == nil; next = 1 {
				_, err = io.CopyN(conn, body, next)
				time.Sleep(10 * time.Second)
			}
		}()
		a.must(conn.SetReadDeadline(time.Now().Add(time.Minute)))
		return outcome(http.ReadResponse(bufio.NewReader(conn), nil)) //nolint:bodyclose // outcome closes it
	})
}

// deleteAll erases the greedy tenant's builds, so that one row leaves no work to the next.
func (a *arena) deleteAll() {
	for _, build := range gatetest.Decode[api.BuildList](a.greedy.Do("GET /v1/builds?limit=200", nil), http.StatusOK).Builds {
		answer := a.greedy.Do("DELETE /v1/builds/"+build.ID, nil)
		a.expect(answer.Status == http.StatusNoContent, "a delete got %s", answer.Body)
	}
	left := gatetest.Decode[api.Stats](a.greedy.Do("GET /v1/stats", nil), http.StatusOK).StoredBytes
	a.expect(left == 0, "%d bytes are counted after all was deleted", left)
}

func (a *arena) overfill() string {
	var lines bytes.Buffer
	for i := range 150 {
		source := fmt.Sprintf("class C%d { void M() { %s } }", i, strings.Repeat("a();", 900))
		a.must(json.NewEncoder(&lines).Encode(api.Submission{Files: []api.File{api.NewFile("C.cs", []byte(source), "")}}))
	}
	batch := runBatch(a.bounded, &lines)
	cut := 0
	for _, result := range a.bounded.Results(batch.ID) {
		build := cmp.Or(result.Build, &api.Build{})
		a.expect(build.Counts.Errors == 900 && len(build.Diagnostics) > 0, "line %d has lost its count or its first error", result.Line)
		if build.Cut {
			cut++
		}
	}
	ctx, stored := context.Background(), int64(0)
	for _, key := range a.redis.Keys(ctx, "gate:v2:*:bounded*").Val() {
		stored += a.redis.MemoryUsage(ctx, key, 0).Val()
	}
	a.expect(stored <= smallBound*11/10, "Redis holds %d bytes of a tenant whose bound is %d", stored, smallBound)
	return fmt.Sprintf("%d verdicts cut; its keys take %d%% of the bound", cut, 100*stored/smallBound)
}
