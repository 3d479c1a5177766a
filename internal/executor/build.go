package executor

import (
	"context"
	"math"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/blame"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// Below these a sandbox cannot even report, which would make the submission's choice look like the gate's fault.
const (
	leastMemoryMB = 32
	leastPids     = 16
	leastCPUs     = 0.05
)

// enforceable lowers a CPU limit to what the engine has, and keeps it to what the engine can express.
func (e *Executor) enforceable(limits api.Limits) api.Limits {
	limits.CPUs = min(max(math.Round(limits.CPUs*100)/100, leastCPUs), float64(e.cpus))
	return limits
}

// Build implements buildgate.Builder.
func (e *Executor) Build(ctx context.Context, job *buildgate.Job, live func(string)) (api.Result, error) {
	s, err := e.station(ctx, job.Toolchain)
	if err != nil {
		return api.Result{}, err
	}
	s.listed.Store(true)
	b := e.newBench(s, job, live)
	if err := b.observe(ctx); err != nil {
		return api.Result{}, e.withoutPaths(err)
	}
	result := judge.Verdict(job, b.seen)
	b.addHints(result.Diagnostics)
	blame.Advise(job, result.Diagnostics, registry.LanguageOf)
	return result, nil
}

// observe compiles the job and, if the build passes, runs what the job asks for.
func (b *bench) observe(ctx context.Context) error {
	switch limits := b.seen.Limits; {
	case limits.MemoryMB < leastMemoryMB:
		b.seen.Limit = buildgate.LimitMemory
		return nil
	case limits.Pids < leastPids:
		b.seen.Limit = buildgate.LimitProcesses
		return nil
	}
	cases, inputBytes, err := inputsOf(b.job)
	if err != nil {
		return err
	}
	if b.job.Starts() && buildgate.SameResources(b.runnerLimits(inputBytes), b.defaults) {
		b.Prime(runners)
	}
	checker, err := b.buildChecker(ctx)
	if err != nil {
		return err
	}
	built, err := b.compile(ctx)
	if err != nil {
		return err
	}
	b.seen.Compilation = built.Compilation
	partsPass, err := b.compileParts(ctx)
	if err != nil {
		return err
	}
	if built.Program == nil || !partsPass || judge.BuildFailure(b.job, built.Compilation) != "" {
		return b.compilePublic(ctx)
	}
	r := b.newRunner(built, inputBytes)
	defer r.close()
	if checker != nil {
		r.checker = r.startChecker(checker, cases)
		defer r.checker.closeAfter(r)
	}
	switch {
	case b.job.Run != nil:
		buildgate.TellProgress(ctx, api.Progress{Phase: api.PhaseRunning})
		return r.runOnce(ctx)
	case b.job.RunsSuite():
		return r.runSuite(ctx)
	}
	return r.runCases(ctx, cases)
}

// inputsOf returns the job's cases, and the size of the largest input that its program gets.
func inputsOf(job *buildgate.Job) (cases []buildgate.Case, largest int, err error) {
	if job.Run != nil {
		return nil, len(job.RunInput()), nil
	}
	if job.Tests != nil && !job.RunsSuite() {
		cases, err = job.Tests.Cases()
	}
	for _, c := range cases {
		largest = max(largest, len(c.Stdin))
	}
	return cases, largest, err
}

// compilePublic builds the job again without its hidden files, if that could let more of its errors be shown. If that
// build comes to nothing, they only stay masked.
func (b *bench) compilePublic(ctx context.Context) error {
	job := judge.PublicJob(b.job, b.seen)
	if job == nil {
		return nil
	}
	if seen, refusal := b.language.Inspect(job); refusal != nil || seen.Sources == 0 {
		return nil
	}
	public := &bench{station: b.station, job: job, executor: b.executor, left: b.left, seen: buildgate.Observation{Limits: b.seen.Limits}}
	if built, err := b.driver.Compile(ctx, public); err == nil {
		b.seen.Public = built.Diagnostics
	}
	return ctx.Err()
}
