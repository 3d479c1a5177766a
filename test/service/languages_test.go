package service

import (
	"slices"
	"testing"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestAJobInTwoLanguagesGoesToAWorkerThatServesBoth(t *testing.T) {
	stack := gatetest.Start(t, gatetest.Options{WorkerEnv: gatetest.SmallWorker("GATE_TOOLCHAINS=python")})
	c := stack.Caller(t)
	submission := api.Submission{
		Files:   []api.File{api.NewFile("a.py", []byte("n = 1\n"), ""), api.NewFile("tools/b.js", []byte("const n = ;\n"), "")},
		Options: api.Options{Cache: new(false)},
	}
	if b := c.Build(submission); b.Status != api.StatusPassed || len(b.Diagnostics) != 1 || b.Diagnostics[0].Code != api.CodePassedOver {
		t.Fatalf("with no worker for JavaScript, got %+v", b)
	}
	stack.AddWorker(gatetest.SmallWorker("GATE_TOOLCHAINS=python,javascript")...)
	gatetest.Eventually(t, 3*time.Minute, "the second worker reports", func() bool { return len(c.Build(submission).Toolchains) == 2 })
	for range 8 {
		if b := c.Build(submission); b.Cause != api.CauseCode || b.Attempts != 1 || !slices.Equal(b.Toolchains, []string{"python", "javascript"}) {
			t.Fatalf("got %+v", b)
		}
	}
}

func TestARunningBuildSaysHowManyOfItsCasesHaveEnded(t *testing.T) {
	c := gatetest.Start(t, gatetest.Options{WorkerEnv: gatetest.SmallWorker("GATE_TOOLCHAINS=python")}).Caller(t)
	waits := func(seconds string) api.Case { return api.Case{Stdin: seconds, Expect: api.Expect{Stdout: new("")}} }
	id := c.Submit(api.Submission{
		Files: []api.File{api.NewFile("a.py", []byte("import time\ntime.sleep(float(input()))\n"), "")},
		Tests: &api.Tests{Cases: []api.Case{waits("0.3"), waits("500")}, TimeoutMS: 500_000},
	}).ID
	gatetest.Eventually(t, 3*time.Minute, "the first case is counted", func() bool {
		now := c.Get(id).Progress
		return now != nil && *now == api.Progress{Phase: api.PhaseTesting, Done: 1, Total: 2}
	})
	c.Do("POST /v1/builds/"+id+"/cancel", nil)
	if ended := c.Wait(id); ended.Progress != nil {
		t.Errorf("an ended build has %+v", ended.Progress)
	}
}
