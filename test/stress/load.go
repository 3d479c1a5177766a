package main

import (
	"fmt"
	"os/exec"
	"slices"
	"sync"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// halfUser holds half of its memory while it starts a child, and uses half of its time. On request it never ends.
const halfUser = `import subprocess, time
held = b"x" * (54 << 20)
subprocess.run("true")
how = input()
while how == "loop" or time.process_time() < 0.1: pass
if how == "sleep": time.sleep(600)
`

// load runs cases beside eight busy loops, which are in no sandbox.
func (s *stress) load() {
	caller := gatetest.Start(s, gatetest.Options{WorkerEnv: []string{"GATE_TOOLCHAINS=python"}}).Caller(s)
	for range 8 {
		loop := exec.Command("sh", "-c", "while kill -0 $PPID; do :; done")
		s.must(loop.Start())
		s.Cleanup(func() { _, _ = loop.Process.Kill(), loop.Wait() })
	}
	header("beside eight busy loops, programs that", "outcomes")
	for _, c := range []struct {
		name, how string
		cases     int
		want      api.TestOutcome
	}{{"use half of 200 ms and of 128 MiB", "end", 200, api.TestPassed}, {"loop", "loop", 8, api.TestTimedOut}, {"sleep", "sleep", 8, api.TestTimedOut}} {
		var counting sync.Mutex
		outcomes := map[api.TestOutcome]int{}
		atOnce(4, func(int) {
			build := caller.Build(api.Submission{
				Files: []api.File{api.NewFile("main.py", []byte(halfUser), "")},
				Tests: &api.Tests{Cases: slices.Repeat([]api.Case{{Stdin: c.how}}, c.cases/4), TimeoutMS: 200, Launch: api.Launch{MemoryMB: 128}},
			})
			if build.Tests == nil {
				s.Fatalf("no case ran: %+v", build)
			}
			counting.Lock()
			defer counting.Unlock()
			for _, result := range build.Tests.Results {
				outcomes[result.Outcome]++
			}
		})
		row(c.name, fmt.Sprintf("%d of %d %s", outcomes[c.want], c.cases, c.want))
		s.expect(outcomes[c.want] == c.cases, "programs that %s: %v", c.name, outcomes)
	}
}
