package kit

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// bench is its own sandboxes, whose tool gives these replies in turn.
type bench struct {
	toolchain.Bench
	toolchain.Sandbox
	job     buildgate.Job
	replies []guest.Reply
	uses    int
	took    []string
	told    []byte
}

func (b *bench) Job() *buildgate.Job { return &b.job }
func (b *bench) Limits() api.Limits  { return b.job.Limits }
func (b *bench) Uses() int           { return b.uses }
func (b *bench) Release(bool)        {}

func (b *bench) Take(_ context.Context, need toolchain.Need) (toolchain.Sandbox, error) {
	b.took = append(b.took, map[bool]string{true: "new", false: "warm"}[need.Unused])
	return b, nil
}

func (b *bench) Do(_ context.Context, request guest.Request, _ [][]byte, _ func([]byte)) (guest.Reply, []byte, error) {
	reply := b.replies[0]
	b.told = request.Message
	b.replies, b.took = b.replies[1:], append(b.took, request.Argv[0])
	return reply, nil, nil
}

func TestWhichCompilerHasTheLastWord(t *testing.T) {
	usual := api.Limits{MemoryMB: 1024, CPUs: 2, Pids: 256}
	compiler := Compiler{
		Tool: func(limits api.Limits) []string { return []string{fmt.Sprint(limits.MemoryMB)} },
		Compile: func(ctx context.Context, b *Build) error {
			_, err := b.Call(ctx, nil, "")
			return err
		},
	}
	answers, crashes, heapFull := guest.Reply{Message: []byte("{}")}, guest.Reply{Exit: new(1)}, guest.Reply{Exit: new(3)}
	for name, c := range map[string]struct {
		memoryMB int64
		uses     int
		replies  []guest.Reply
		want     string
	}{
		"the usual limits":          {1024, 9, []guest.Reply{answers}, "warm 1024: passes"},
		"lower limits":              {512, 9, []guest.Reply{answers}, "warm 1024: passes"},
		"too low for a warm one":    {128, 0, []guest.Reply{answers}, "new 128: passes"},
		"too low after all":         {512, 0, []guest.Reply{heapFull, heapFull}, "warm 1024 new 512: memory"},
		"higher limits, and needed": {4096, 0, []guest.Reply{heapFull, answers}, "warm 1024 new 4096: passes"},
		"a used one crashes":        {1024, 9, []guest.Reply{crashes, answers}, "warm 1024 new 1024: passes"},
		"a fresh one crashes":       {1024, 0, []guest.Reply{crashes}, "warm 1024: crash"},
		"a used one hangs":          {1024, 9, []guest.Reply{{TimedOut: true}}, "warm 1024: timeout"},
		"the tool owns the fault":   {1024, 9, []guest.Reply{{Exit: new(ownFault)}}, "warm 1024: fault"},
	} {
		b := &bench{job: buildgate.Job{Lane: api.LaneFast, Limits: usual}, replies: c.replies, uses: c.uses}
		b.job.Limits.MemoryMB = c.memoryMB
		built, err := compiler.Open(toolchain.Config{Defaults: usual}).Compile(t.Context(), b)
		end := string(built.Limit)
		for word, holds := range map[string]bool{"fault": err != nil, "passes": built.Succeeded(), "crash": built.Crashed, "timeout": built.TimedOut} {
			if holds {
				end += word
			}
		}
		if got := strings.Join(b.took, " ") + ": " + end; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTypeCheckReachesTheToolEvenIfTheStoredJobHasNoDepth(t *testing.T) {
	b := &bench{job: buildgate.Job{Options: buildgate.Options{TypeCheck: true}}, replies: []guest.Reply{{Message: []byte("{}")}}}
	_, err := (&Build{Job: &b.job, tool: []string{"tool"}, sandbox: b}).Call(t.Context(), nil, "")
	if err != nil || !strings.Contains(string(b.told), `"depth":"types"`) {
		t.Errorf("the tool was told %s: %v", b.told, err)
	}
}
