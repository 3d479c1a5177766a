package kit

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// Compiler says how one language is built.
type Compiler struct {
	// Version is the one that the image pins.
	Version string
	// Stock lists the packages that the image has, for a language that has no ecosystem to list them.
	Stock []api.Package
	// Tool returns the command of a resident tool, which gets the files in a request and keeps none of them. If it is nil,
	// the compiler is started on files on disk, and its sandbox is reset between builds.
	Tool func(api.Limits) []string
	// Sample is what a new resident tool compiles, up to Rehearsals times, before it is needed.
	Sample     buildgate.File
	Rehearsals int
	// Compile fills in the build. Its error is the gate's fault.
	Compile func(context.Context, *Build) error
	// LacksCode reports a source that has no code, and should have some. If it is nil, comments are as in C.
	LacksCode func(path, source string) bool
}

// Open is a toolchain.Tooling's Open.
func (c Compiler) Open(config toolchain.Config) toolchain.Driver { return driver{c, config} }

// Build is one job on its way through a compiler.
type Build struct {
	toolchain.Built
	Job    *buildgate.Job
	Limits api.Limits
	// Files are what [Build.Run] loads, and Prelude is a shell command that it runs after that. At first they are the job's, and none.
	Files   []buildgate.File
	Prelude string
	// Next are written to the work folder before the next command, over any that are there.
	Next []buildgate.File
	// MustReport names the files of which [Build.ReadReport] must see a test.
	MustReport []string
	// Imports must be set before a missing one is noted.
	Imports Imports
	// Packages are those that the build gets from the feed.
	Packages packages.Selection

	feed    *packages.Feed
	tool    []string
	sandbox toolchain.Sandbox
	loaded  bool // the sandbox has the files
	spent   bool // the sandbox must not serve again
	lines   map[string][]string

	takeUnused func(context.Context) (toolchain.Sandbox, error)
}

const (
	compilers = "compiler"
	// maxUses bounds how many builds one tool serves, and so what it can accumulate.
	maxUses = 20_000
)

// driver uses a resident sandbox in the fast lane, and one that serves once in the full lane. They do the same.
type driver struct {
	compiler Compiler
	config   toolchain.Config
}

// Contents implements toolchain.Driver.
func (d driver) Contents() toolchain.Contents {
	if feed := d.config.Packages; feed != nil {
		return toolchain.Contents{SDK: d.compiler.Version, Packages: feed.All(), Digest: feed.Digest()}
	}
	return toolchain.Contents{SDK: d.compiler.Version, Packages: d.compiler.Stock}
}

// Refresh implements toolchain.Driver.
func (driver) Refresh() {}

// Pools implements toolchain.Driver. Only one is started ahead, since a worker may serve many languages.
func (d driver) Pools() []toolchain.Pool {
	pool := toolchain.Pool{Name: compilers, Size: min(d.config.Warm, 1), Max: d.config.MaxCompilers, Resident: true, Reset: true}
	if d.compiler.Tool != nil {
		pool.Reset, pool.WarmUp = false, d.warmUp
	}
	return []toolchain.Pool{pool}
}

func (d driver) warmUp(ctx context.Context, guest toolchain.Guest, awaited bool) error {
	if awaited {
		return nil
	}
	request, body := toolRequest(d.compiler.Tool(d.config.Defaults), toolOptions{}, []buildgate.File{d.compiler.Sample})
	request.Timeout = 5 * time.Minute // it has the lowest share of the processor
	for range min(d.compiler.Rehearsals, d.config.WarmUpBuilds) {
		reply, _, err := guest.Do(ctx, request, body, nil)
		if err != nil {
			return err
		}
		if reply.Message == nil {
			return fmt.Errorf("the compiler did not answer: %s", diagnostics.Clip(reply.Stdout.Text(), 500))
		}
	}
	return nil
}

// Compile implements toolchain.Driver.
func (d driver) Compile(ctx context.Context, bench toolchain.Bench) (toolchain.Built, error) {
	var selected packages.Selection
	if feed := d.config.Packages; feed != nil {
		var err error
		if selected, err = feed.Select(ctx, bench.Job()); err != nil {
			return toolchain.Built{}, err
		}
	}
	need, own := toolchain.CompilerNeeds(compilers, bench.Limits(), d.config.Defaults)
	if bench.Job().Lane == api.LaneFull {
		need = own
	}
	b, wasUsed, err := d.try(ctx, bench, need, selected)
	// What earlier builds left in the tool may be to blame, or that it was sized for other limits.
	ranOut := !b.Succeeded() && b.Limit != ""
	if err == nil && !b.TimedOut && (b.spent && wasUsed || need.Lowered && (b.spent || ranOut)) {
		b, _, err = d.try(ctx, bench, own, selected)
	}
	if err != nil {
		return toolchain.Built{}, err
	}
	b.Blank = d.compiler.blankSources(b)
	b.finish()
	return b.Built, nil
}

func (d driver) try(ctx context.Context, bench toolchain.Bench, need toolchain.Need, selected packages.Selection) (b *Build, wasUsed bool, err error) {
	b = &Build{Job: bench.Job(), Limits: bench.Limits(), Files: bench.Job().Files, Packages: selected, feed: d.config.Packages}
	if d.compiler.Tool != nil && need.Lowered {
		b.tool = d.compiler.Tool(d.config.Defaults) // the one that is running
	} else if d.compiler.Tool != nil {
		b.tool = d.compiler.Tool(b.Limits)
	}
	if b.sandbox, err = bench.Take(ctx, need); err != nil {
		return b, false, err
	}
	uses := b.sandbox.Uses()
	b.takeUnused = func(ctx context.Context) (toolchain.Sandbox, error) {
		return bench.Take(ctx, toolchain.Need{Pool: compilers, Limits: b.Limits, Unused: true})
	}
	defer func() {
		if b.sandbox != nil {
			b.sandbox.Release(err == nil && b.Job.Lane == api.LaneFast && b.Exit != nil && !b.spent && uses < maxUses)
		}
	}()
	return b, uses > 0, d.compiler.Compile(ctx, b)
}

// finish applies what holds in every language.
func (b *Build) finish() {
	b.sayMissingOnce()
	for i := range b.Diagnostics {
		if b.Job.Options.WarningsAsErrors {
			b.Diagnostics[i].Severity = api.SeverityError
		}
	}
	if b.Succeeded() && diagnostics.HasError(b.Diagnostics) {
		b.Exit = new(1)
	}
	b.noteReplaced()
	b.Output, b.Truncated = diagnostics.Print(b.Diagnostics, b.Job.MaxOutput, diagnostics.Line)
}

// Passes reports whether the build is good so far, so that its program is worth making.
func (b *Build) Passes() bool { return judge.BuildFailure(b.Job, b.Compilation) == "" }

// Fail ends a build that no compiler needs to see, with these errors.
func (b *Build) Fail(errors ...api.Diagnostic) {
	b.Diagnostics, b.Exit = append(b.Diagnostics, errors...), new(1)
}

// Readable returns the files with none marked as hidden, for a program that is run from its sources.
func Readable(files []buildgate.File) []buildgate.File {
	files = slices.Clone(files)
	for i := range files {
		files[i].Hidden = false
	}
	return files
}
