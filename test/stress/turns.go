package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/auth"
)

// court is a service with one worker, which has one slot a lane for Python and C. The tenant "heavy" has a weight of 100.
type court struct {
	*stress
	stack               *gatetest.Stack
	heavy, light, other gatetest.Caller
	serial              int
}

func (s *stress) turns() {
	header("done", "what happens")
	row("a tenant of weight 100 sends Python, and one of weight 1 sends C", s.newCourt().weights())
	s.Close()
	row("a C batch waits behind Python builds, with a queue timeout of 3 s", s.newCourt("GATE_QUEUE_TIMEOUT=3s").patience())
	s.Close()
	c := s.newCourt()
	row("one tenant's batch has cases that sleep to their limit", c.sleepers())
	row("the only worker can write no file", c.fullDisk())
}

func (s *stress) newCourt(settings ...string) *court {
	c := &court{stress: s}
	callers := map[string]*gatetest.Caller{"heavy": &c.heavy, "light": &c.light, "other": &c.other}
	tokens := s.tokensFor(callers, auth.Entry{Tenant: "heavy", Terms: auth.Terms{Weight: 100}})
	c.stack = gatetest.Start(s, gatetest.Options{APIEnv: append(settings, tokens), WorkerEnv: gatetest.SmallWorker("GATE_TOOLCHAINS=python,c")})
	for _, caller := range callers {
		caller.TB, caller.URL = s, c.stack.URL
	}
	return c
}

// python returns a program that sleeps, and that no cache has.
func (c *court) python(seconds float64) api.Submission {
	c.serial++
	source := fmt.Appendf(nil, "import time\ntime.sleep(%v) # %d\n", seconds, c.serial)
	return api.Submission{Files: []api.File{api.NewFile("main.py", source, "")}, Tests: &api.Tests{Cases: []api.Case{{}}, TimeoutMS: 30_000}}
}

func (c *court) c() api.Submission {
	c.serial++
	return api.Submission{Files: []api.File{api.NewFile("main.c", fmt.Appendf(nil, "int main(void) { return %d; }\n", c.serial), "")}}
}

func (c *court) batch(caller gatetest.Caller, lines int, line func() api.Submission) (id string) {
	var body strings.Builder
	for range lines {
		c.must(json.NewEncoder(&body).Encode(line()))
	}
	return gatetest.Decode[api.Batch](caller.Do("POST /v1/batches", body.String()), http.StatusAccepted).ID
}

func awaitBatch(caller gatetest.Caller, id string) api.Batch {
	return gatetest.Decode[api.Batch](caller.Do("GET /v1/batches/"+id+"?wait=120", nil), http.StatusOK)
}

func (c *court) weights() string {
	var last api.Build
	for range 60 {
		last = c.heavy.Submit(c.python(0))
		c.light.Submit(c.c())
	}
	c.heavy.Wait(last.ID)
	ended := gatetest.Decode[api.Stats](c.light.Do("GET /v1/stats", nil), http.StatusOK).Usage.Builds
	c.expect(ended <= 10, "the tenant of weight 1 had %d builds", ended)
	return fmt.Sprintf("all 60 of the first end while %d of the second's 60 do", ended)
}

func (c *court) patience() string {
	c.heavy.Submit(c.python(8))
	counts := awaitBatch(c.heavy, c.batch(c.heavy, 20, c.c)).Counts
	c.expect(counts.Passed == 20, "the batch ended with %+v", counts)
	return fmt.Sprintf("%d of 20 lines pass", counts.Passed)
}

func (c *court) sleepers() string {
	slow := c.batch(c.light, 20, func() api.Submission { return c.python(999) })
	defer c.light.Do("DELETE /v1/batches/"+slow, nil)
	time.Sleep(2 * time.Second)
	start := time.Now()
	counts := awaitBatch(c.other, c.batch(c.other, 3, func() api.Submission { return c.python(0) })).Counts
	c.expect(counts.Passed == 3 && time.Since(start) < 10*time.Second, "the other's batch was held up")
	return "another's batch of three ends in " + ms(time.Since(start))
}

// fullDisk limits the size of the worker's files, which fails its writes as a full disk would, and needs no mount.
func (c *court) fullDisk() string {
	limit := func(size string) {
		c.must(exec.Command("prlimit", "--pid", strconv.Itoa(c.stack.Workers[0].Pid()), "--fsize="+size+":").Run())
	}
	limit("0")
	var ids []string
	for range 30 {
		ids = append(ids, c.other.Submit(c.python(0)).ID)
	}
	time.Sleep(10 * time.Second)
	waiting := gatetest.Decode[api.Stats](c.other.Do("GET /v1/stats", nil), http.StatusOK).Unfinished
	limit("unlimited")
	passed := 0
	for _, id := range ids {
		if build := c.other.Wait(id); build.Status == api.StatusPassed && build.Attempts == 1 {
			passed++
		}
	}
	c.expect(waiting == 30 && passed == 30, "a worker that could not build cost some builds an attempt")
	return fmt.Sprintf("%d of 30 builds wait; once it can, %d pass at their first attempt", waiting, passed)
}
