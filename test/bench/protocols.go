package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// runCode sends small Python programs as verl does, to a stack of its own that reuses sandboxes. No two are the same, so
// each is compiled.
func (b *bench) runCode() {
	stack := gatetest.Start(b, gatetest.Options{
		APIEnv: []string{"GATE_PROTOCOLS=sandboxfusion"}, WorkerEnv: []string{"GATE_TOOLCHAINS=python", "GATE_SANDBOX_REUSE=tenant"},
	})
	defer stack.Workers[0].Stop(os.Interrupt)
	doubling := func(run func(code, stdin string) (stdout string)) func(int) {
		return func(n int) {
			if got := run("print(2 * int(input())) # "+rand.Text(), strconv.Itoa(n)); got != fmt.Sprintln(2*n) {
				b.Fatalf("twice %d is not %q", n, got)
			}
		}
	}
	python, _ := registry.Find("python")
	inNewContainer := doubling(func(code, stdin string) string {
		cmd := exec.Command("docker", append(lockedDown("python3"), "-i", setup.DefaultSettings().Image(python), "-c", code)...)
		cmd.Stdin = strings.NewReader(stdin)
		stdout, err := cmd.Output()
		b.must(err)
		return string(stdout)
	})
	throughGate := doubling(func(code, stdin string) string {
		request := map[string]any{"language": "python", "code": code, "stdin": stdin, "memory_limit_MB": 1024}
		return gatetest.Decode[struct {
			Run struct{ Stdout string } `json:"run_result"`
		}](stack.Caller(b).Do("POST /sandboxfusion/run_code", request), http.StatusOK).Run.Stdout
	})
	measure(100, 8, nil, throughGate)
	recipe, through := measure(24, 8, nil, inNewContainer), measure(600, 8, nil, throughGate)
	ratio := through.rate() / recipe.rate()
	b.row("small Python programs through `/run_code`, sandboxes reused, 8 callers", fmt.Sprintf("%.1f runs/s; %v", through.rate(), through),
		fmt.Sprintf("a new container each: %.1f runs/s", recipe.rate()), fmt.Sprintf("%.1f× as many", ratio), "≥ 10×", ratio >= 10)
}
