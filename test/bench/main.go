// Bench times the gate against the plain recipe, `dotnet build` in a new container of the same image, in one run. It
// starts its own Redis, API and worker, and prints a Markdown table. No two builds have the same sources, every fourth
// has a type error, and a wrong or cached verdict ends the run.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"syscall"

	"github.com/buildgate/buildgate/internal/gatetest"
)

func main() {
	only := flag.String("only", "", "run only the parts whose names match this regular expression")
	builds := flag.Int("builds", 10_000, "how many builds the memory and batch parts make")
	flag.Parse()
	scope := &gatetest.Scope{}
	defer scope.Close()
	chosen, err := regexp.Compile(*only)
	if err != nil {
		scope.Fatalf("-only: %v", err)
	}
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt, syscall.SIGTERM)
	go func() { scope.Fatalf("%v", <-interrupts) }()

	b := &bench{Scope: scope, builds: *builds, stack: gatetest.Start(scope, gatetest.Options{})}
	b.gate = b.stack.Caller(scope)
	fmt.Printf("%d CPUs, %s/%s, Docker %s\n\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, b.docker("version", "--format", "{{.Server.Version}}"))
	fmt.Println("| work | measured | against | result | target | |\n|---|---|---|---|---|---|")
	for _, part := range []struct {
		name string
		run  func()
	}{
		{"small", b.small}, {"throughput", b.throughput}, {"full", b.fullLane}, {"large", b.large}, {"command", b.command},
		{"run", b.buildAndRun}, {"cases", b.cases}, {"flood", b.flood}, {"run_code", b.runCode},
		{"cached", b.cached}, {"held", b.heldSlots}, {"scale", b.scale}, {"memory", b.memory}, {"rounds", b.memoryInRounds},
		{"idle", b.idle}, {"batch", b.batch}, {"languages", b.languages}, {"floor", b.floor}, {"calls", b.calls},
	} {
		if chosen.MatchString(part.name) {
			b.settle()
			part.run()
		}
	}
	fmt.Println("\n| where the time goes (means) | waiting in the queue | building | API, Redis and HTTP |\n|---|---|---|---|")
	for _, line := range b.phases {
		fmt.Println(line)
	}
	if b.missed > 0 {
		scope.Fatalf("\n%d targets were missed", b.missed)
	}
}
