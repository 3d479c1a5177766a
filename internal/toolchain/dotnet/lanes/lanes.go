// Package lanes builds .NET submissions in sandboxes. The fast lane gives a resident compiler the arguments that MSBuild
// planned. The full lane runs MSBuild in a single-use sandbox, and has the resident compiler confirm a success. Both
// only observe: package buildgate gives the verdict.
package lanes

import (
	"context"
	"log/slog"
	"math"
	"sync"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
)

// Below these a sandbox cannot even report, which would make the submission's choice look like the gate's fault.
const (
	leastMemoryMB = 32
	leastPids     = 16
	leastCPUs     = 0.05
)

// Config is what the lanes build with.
type Config struct {
	Backend sandbox.Backend
	Tools   Tools
	Log     *slog.Logger
	// Toolchain says what the image and the feed hold now.
	Toolchain func() api.Toolchain
	Defaults  api.Limits
	CPUs      int // the engine's
	// Warm is how many builds at once each lane keeps sandboxes ready for. With 0, each is started when it is needed.
	Warm, MaxCompilers int
	// WarmUpBuilds is how often a compiler that is started ahead builds the image's sample.
	WarmUpBuilds int
	// PlanDir, if set, keeps plans on disk for the next process.
	PlanDir string
}

// Lanes is a buildgate.Builder.
type Lanes struct {
	config                      Config
	compilers, builders, runner *sandbox.Pool
	plans                       *planCache
}

// New returns lanes whose pools start to fill at once.
func New(config Config) *Lanes {
	l := &Lanes{config: config, plans: newPlanCache(config.PlanDir)}
	l.config.Defaults = l.enforceable(config.Defaults)
	pool := func(name string, size, most int, prepare func(context.Context, *sandbox.Box, bool) error) *sandbox.Pool {
		return sandbox.NewPool(sandbox.PoolConfig{
			Name: name, Backend: config.Backend, Limits: l.config.Defaults, Log: config.Log, Size: size, Max: most, Prepare: prepare,
		})
	}
	// One compiler more than the lane's slots serves the slot that is kept for interactive builds, and confirmations.
	compilers := config.Warm + min(config.Warm, 1)
	l.compilers = pool("compiler", min(compilers, config.MaxCompilers), config.MaxCompilers, l.warmCompiler)
	l.builders = pool("msbuild", config.Warm, 0, l.warmBuilder)
	l.runner = pool("run", config.Warm, 0, nil)
	return l
}

// enforceable lowers a CPU limit to what the engine has, and keeps it to what the engine can express.
func (l *Lanes) enforceable(limits api.Limits) api.Limits {
	limits.CPUs = min(max(math.Round(limits.CPUs*100)/100, leastCPUs), float64(l.config.CPUs))
	return limits
}

// build is one job on its way through a lane.
type build struct {
	*Lanes
	job    *buildgate.Job
	layout *dotnet.Layout
	live   func(string)
	seen   buildgate.Observation
	// left is the job's time. Only its own tools use it up: the wait for a sandbox is the gate's.
	left time.Duration
	// asProgram says that the default project is built as a program.
	asProgram bool
}

// Build implements buildgate.Builder.
func (l *Lanes) Build(ctx context.Context, job *buildgate.Job, live func(string)) (api.Result, error) {
	layout, refusal := dotnet.NewLayout(job)
	if refusal != nil {
		return api.Result{}, refusal // it was admitted, so this is the gate's fault
	}
	b := &build{
		Lanes: l, job: job, layout: layout, live: live, left: time.Duration(job.Limits.TimeoutMS) * time.Millisecond,
		seen: buildgate.Observation{Sources: layout.Sources, Limits: l.enforceable(job.Limits)},
	}
	if err := b.observe(ctx); err != nil {
		return api.Result{}, err
	}
	b.seen.Misconfigured = dotnet.MarkMisconfigured(b.seen.Diagnostics)
	result := buildgate.Judge(job, b.seen)
	dotnet.AddHints(job, result.Diagnostics)
	return result, nil
}

func (b *build) observe(ctx context.Context) error {
	switch limits := b.seen.Limits; {
	case limits.MemoryMB < leastMemoryMB:
		b.seen.Limit = buildgate.LimitMemory
		return nil
	case limits.Pids < leastPids:
		b.seen.Limit = buildgate.LimitProcesses
		return nil
	}
	lane := b.full
	if b.job.Lane == api.LaneFast {
		if lane = b.fast; !b.layout.Fast() || !buildgate.SameResources(b.seen.Limits, b.config.Defaults) {
			return buildgate.ErrHandOver
		}
	}
	b.compilers.Prime() // every build that succeeds needs one
	if b.job.Run != nil && buildgate.SameResources(b.seen.Limits, b.config.Defaults) {
		b.runner.Prime()
	}
	if ok, err := b.chooseOutputType(ctx); !ok {
		return err
	}
	program, err := lane(ctx)
	if err != nil || program == nil || b.job.Run == nil {
		return err
	}
	// A build that is not going to pass is not run.
	withoutRun := *b.job
	if withoutRun.Run = nil; buildgate.Judge(&withoutRun, b.seen).Status != api.StatusPassed {
		return nil
	}
	return b.run(ctx, program)
}

// chooseOutputType asks the compiler's own parser whether bare sources are a program. It reports whether the build goes on.
func (b *build) chooseOutputType(ctx context.Context) (bool, error) {
	if b.asProgram = b.layout.IsDefault() && b.job.Run != nil; b.asProgram || !b.layout.IsDefault() {
		return true, nil
	}
	got, err := b.compile(ctx, toolRequest{Op: "inspect"}, nil, b.layout.SourceFiles())
	if got == nil {
		return false, err
	}
	b.asProgram = got.TopLevel
	return true, nil
}

// Ready reports whether the first build in each lane will be fast.
func (l *Lanes) Ready() bool { return l.compilers.Ready() && l.builders.Ready() && l.runner.Ready() }

// Pools counts the sandboxes.
func (l *Lanes) Pools() []api.Pool {
	return []api.Pool{l.compilers.Stats(), l.builders.Stats(), l.runner.Stats()}
}

// Close removes every sandbox. No build may be running.
func (l *Lanes) Close() {
	var closing sync.WaitGroup
	for _, pool := range []*sandbox.Pool{l.compilers, l.builders, l.runner} {
		closing.Go(pool.Close)
	}
	closing.Wait()
}
