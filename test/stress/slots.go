package main

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func (a *arena) flood() string {
	builds, start := make([]api.Build, 600), time.Now()
	share(8, len(builds), func(i int) { builds[i] = a.greedy.Submit(a.small()) })
	for _, build := range builds {
		a.expect(a.greedy.Wait(build.ID).Status == api.StatusPassed, "a build of the flood did not pass")
	}
	return fmt.Sprintf("all built in %.0f s", time.Since(start).Seconds())
}

// slow returns a source whose nested lambdas make the compiler try every combination of overloads.
func (a *arena) slow() api.Submission {
	const depth = 14
	calls := ""
	for i := range depth {
		calls += fmt.Sprintf("F(x%d => ", i)
	}
	source := fmt.Sprintf(`class S%d {
		int F(Func<int, int> f) => 0; int F(Func<long, int> f) => 0; int F(Func<string, int> f) => 0; int F(Func<double, int> f) => 0;
		int M() => %s 0 %s; }`, a.serial.Add(1), calls, strings.Repeat(")", depth))
	return api.Submission{Files: []api.File{api.NewFile("S.cs", []byte(source), "")}, Limits: api.Limits{TimeoutMS: 10_000}}
}

func (a *arena) holdSlots() string {
	builds, start := make([]api.Build, 4), time.Now()
	atOnce(len(builds), func(i int) { builds[i] = a.greedy.Build(a.slow()) })
	for _, build := range builds {
		a.expect(build.Cause == api.CauseLimit, "a slow build ended %s, before any limit", build.Status)
	}
	return fmt.Sprintf("all stopped in %.0f s", time.Since(start).Seconds())
}

// recovery kills the worker that has a build, and times how long it is until the other has it.
func (s *stress) recovery() {
	stack := gatetest.Start(s, gatetest.Options{Workers: 2, WorkerEnv: gatetest.SmallWorker()})
	caller := stack.Caller(s)
	var times []time.Duration
	for i := range 5 {
		build := caller.Submit(gatetest.WithCommand(gatetest.Source(i, 0), "sleep 100"))
		victim := -1
		gatetest.Eventually(s, time.Minute, "a worker has the build", func() bool {
			victim = slices.IndexFunc(stack.Workers, func(p *gatetest.Process) bool { return p.Metrics()["gate_worker_running"] > 0 })
			return victim >= 0
		})
		time.Sleep(time.Duration(i) * 200 * time.Millisecond) // at another point between two renewals, and two sweeps
		killed := time.Now()
		stack.Workers[victim].Stop(syscall.SIGKILL)
		gatetest.Eventually(s, time.Minute, "the build runs again", func() bool { return caller.Get(build.ID).Attempts == 2 })
		times = append(times, time.Since(killed))
		caller.Do("DELETE /v1/builds/"+build.ID, nil)
		stack.Workers[victim].Restart()
		stack.WaitReady()
		gatetest.Eventually(s, time.Minute, "the other has let go", func() bool { return stack.Workers[1-victim].Metrics()["gate_worker_running"] == 0 })
	}
	fmt.Printf("A killed worker's build runs again after %s, and at most %s (n=%d).\n", ms(median(times)), ms(slices.Max(times)), len(times))
	s.expect(slices.Max(times) <= 5*time.Second, "a killed worker's build waited for more than 5 s")
}
