package browser_test

import (
	"strings"
	"syscall"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// These break the service, so they share one of their own.
func TestThePagesSayWhatIsWrongWithTheGate(t *testing.T) {
	stack := gatetest.Start(t, gatetest.Options{
		APIEnv: []string{"GATE_MAX_ATTEMPTS=2", "GATE_MAX_STORED_BYTES=60000"}, WorkerEnv: gatetest.SmallWorker("GATE_TOOLCHAINS=python"),
	})
	tabs := everyBrowser(t)
	each := func(t *testing.T, step func(b *tab)) {
		t.Helper()
		for _, b := range tabs {
			parent := b.t
			b.t = t
			step(b)
			b.t = parent
		}
	}
	each(t, func(b *tab) {
		b.origin = stack.URL
		b.open("", "HTTP 503")
		b.signIn(stack.Token)
		b.shows("No builds yet")
	})
	program := func(code string) api.Submission {
		return api.Submission{Files: []api.File{file("main.py", code)}, Run: &api.Run{TimeoutMS: 2 * patience.Milliseconds()}}
	}

	t.Run("a cut verdict", func(t *testing.T) {
		cut := stack.Caller(t).Build(program("print('x' * 60000)"))
		each(t, func(b *tab) {
			b.visit("builds/" + cut.ID)
			b.shows("passed", "The verdict was cut", "It printed more than was kept")
			b.lacks("It printed nothing")
		})
	})

	t.Run("a lost worker, and then a gate fault", func(t *testing.T) {
		worker := stack.Workers[0]
		running := stack.Caller(t).Submit(program("import time\nprint('be' + 'gun', flush=True)\ntime.sleep(600)"))
		each(t, func(b *tab) {
			b.visit("builds/" + running.ID)
			b.shows("begun")
		})
		worker.Stop(syscall.SIGKILL)
		each(t, func(b *tab) { b.showsIn("h1", "queued") })
		worker.Restart()
		each(t, func(b *tab) {
			b.showsIn(".facts", "Attempts")
			b.shows("begun")
			if times := strings.Count(b.text(), "begun"); times != 1 {
				t.Errorf("the output is there %d times", times)
			}
		})
		worker.Stop(syscall.SIGKILL)
		each(t, func(b *tab) {
			b.showsIn("h1", "gate fault")
			b.shows("The gate is at fault. This says nothing about the code.")
			b.lacks("printed nothing")
			b.visit("workers")
			b.shows("No worker is up")
		})
		worker.Restart() // it removes the sandboxes that were left
		stack.WaitReady()
	})

	t.Run("Redis being away", func(t *testing.T) {
		each(t, func(b *tab) {
			b.visit("builds")
			b.showsIn("tbody", "gate fault")
		})
		stack.Redis.Signal(syscall.SIGSTOP)
		defer stack.Redis.Signal(syscall.SIGCONT)
		each(t, func(b *tab) {
			b.showsIn("#trouble", "Redis", "This page is as it was at")
			b.showsIn("tbody", "gate fault")
		})
		stack.Redis.Signal(syscall.SIGCONT)
		each(t, func(b *tab) { b.await(noBanner) })
	})
}
