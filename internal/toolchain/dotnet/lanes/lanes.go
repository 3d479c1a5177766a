// Package lanes is .NET's driver. The fast lane gives a resident compiler the arguments that MSBuild planned. The full
// lane runs MSBuild in a single-use sandbox, and has the resident compiler confirm a success.
package lanes

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/feed"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/upstream"
)

// Tooling builds in sandboxes of images/dotnet-build.
var Tooling = toolchain.Tooling{
	Image: toolchain.Image{Folder: "dotnet-build", Environment: dotnet.Environment, Bases: []toolchain.Base{
		{
			Argument: "BASE_IMAGE", Setting: "base-image",
			Usage: "an image with the .NET 10 SDK in /usr/share/dotnet; the official one by default",
		},
		{
			Argument: "NET6_IMAGE", Setting: "net6-image", Otherwise: "net8-image",
			Usage: "an image with .NET 6's reference packs; by default --net8-image if that is set, else the official SDK",
		},
		{
			Argument: "NET7_IMAGE", Setting: "net7-image", Otherwise: "net8-image",
			Usage: "an image with .NET 7's reference packs; by default --net8-image if that is set, else the official SDK",
		},
		{Argument: "NET8_IMAGE", Setting: "net8-image", Usage: "an image with .NET 8's reference packs; the official SDK by default"},
		{Argument: "NET9_IMAGE", Setting: "net9-image", Usage: "an image with .NET 9's reference packs; the official SDK by default"},
		toolchain.GoBase,
	}},
	Open:       func(config toolchain.Config) toolchain.Driver { return newDriver(config, imageTools) },
	OpenOnHost: openOnHost,
	Feed:       feed.NuGet{Dotnet: imageTools.dotnet, Gate: imageTools.gate},
}

// The driver's pools.
const (
	compilers = "compiler"
	planners  = "planner"
	builders  = "msbuild"
)

// The reasons for a hand-over.
const (
	forLayout     = "layout"
	forBuildFiles = "build_files"
	forCompiler   = "compiler"
	forToolFault  = "tool_fault"
)

type driver struct {
	config toolchain.Config
	tools  tools
	plans  *planCache
	sent   sentFiles
	feed   atomic.Pointer[feed.Contents]
	// supplier is nil unless packages are fetched on demand.
	supplier *upstream.Supplier
}

func newDriver(config toolchain.Config, tools tools) *driver {
	d := &driver{config: config, tools: tools, plans: newPlanCache(config.CacheDir), sent: newSentFiles()}
	if config.Upstream.URL != "" {
		d.supplier = upstream.New(config.Upstream, config.FeedDir, config.Log)
	}
	d.feed.Store(&feed.Contents{})
	d.Refresh()
	return d
}

// Refresh implements toolchain.Driver.
func (d *driver) Refresh() {
	contents, err := feed.Scan(d.config.FeedDir, *d.feed.Load())
	if err != nil {
		d.config.Log.Warn("could not read the offline feed", "error", err)
	}
	d.feed.Store(&contents)
}

// Contents implements toolchain.Driver.
func (d *driver) Contents() toolchain.Contents {
	found := d.feed.Load()
	return toolchain.Contents{SDK: dotnet.SDK, Frameworks: dotnet.Frameworks(), Packages: found.Packages, Digest: d.feedDigest(found)}
}

// Pools implements toolchain.Driver.
func (d *driver) Pools() []toolchain.Pool {
	// One compiler more than the lane's slots serves the slot that is kept for interactive builds, and confirmations.
	size := min(d.config.Warm+min(d.config.Warm, 1), d.config.MaxCompilers)
	return []toolchain.Pool{
		{Name: compilers, Size: size, Max: d.config.MaxCompilers, Resident: true, WarmUp: d.warmCompiler},
		{Name: planners, Size: min(d.config.Warm, 1), Max: max(d.config.MaxCompilers/2, 1), Resident: true, Ancillary: true, WarmUp: d.warmMSBuild(true)},
		{Name: builders, Size: d.config.Warm, WarmUp: d.warmMSBuild(false)},
	}
}

// build is one job on its way through a lane.
type build struct {
	*driver
	bench  toolchain.Bench
	job    *buildgate.Job
	layout *dotnet.Layout
	seen   toolchain.Built
	// asProgram says that the default project is built as a program.
	asProgram bool
	// missingAdapter is the package that the supplied test project had to do without, if any.
	missingAdapter string
	// supply is what came of fetching packages on demand.
	supply upstream.Supply
}

// startsProgram reports whether the job starts a program at its entry point, which a suite does not.
func (b *build) startsProgram() bool { return b.job.Starts() && !b.job.RunsSuite() }

// errNoted ends a build early. What ended it is the submission's doing, and is among what was seen.
var errNoted = errors.New("the build has ended")

// Compile implements toolchain.Driver.
func (d *driver) Compile(ctx context.Context, bench toolchain.Bench) (toolchain.Built, error) {
	job := bench.Job()
	layout, refusal := dotnet.NewLayout(job)
	if refusal != nil {
		return toolchain.Built{}, refusal // it was admitted, so this is the gate's fault
	}
	b := &build{driver: d, bench: bench, job: job, layout: layout}
	b.missingAdapter = layout.SupplyTestProject(job, d.testPackages())
	if err := b.fetchPackages(ctx); err != nil {
		return toolchain.Built{}, err
	}
	b.seen.Sources = layout.Sources
	b.seen.Blank, b.seen.PassedOver = layout.BlankSources(), layout.PassedOver
	b.seen.HowToInclude = "Make it part of a project that gets built (a solution builds only the projects in its configuration)"
	if err := b.observe(ctx); err != nil && !errors.Is(err, errNoted) {
		return toolchain.Built{}, err
	}
	lacksProject := layout.MarkMissingProjects(b.seen.Diagnostics)
	b.seen.Misconfigured = dotnet.MarkMisconfigured(b.seen.Diagnostics) || lacksProject
	layout.HintOptions(b.seen.Diagnostics)
	return b.seen, nil
}

func (b *build) observe(ctx context.Context) error {
	lane := b.full
	if b.job.Lane == api.LaneFast {
		lane = b.fast
		// The API that chose the lane may be of another version.
		if !b.layout.Fast() {
			return &buildgate.HandOver{Reason: forLayout, Detail: "its files are beyond the fast lane"}
		}
	}
	b.bench.Prime(compilers) // every build that succeeds needs one
	if err := b.chooseOutputType(ctx); err != nil {
		return err
	}
	return lane(ctx)
}

// chooseOutputType asks the compiler's own parser whether bare sources are a program.
func (b *build) chooseOutputType(ctx context.Context) error {
	if !b.layout.IsDefault() {
		return nil
	}
	if b.startsProgram() {
		b.asProgram = true
		return nil
	}
	if b.job.Lane == api.LaneFast && b.hasBakedPlan() {
		return nil // the compiler has both plans, and chooses as it builds
	}
	got, err := b.compile(ctx, toolRequest{Op: "inspect"}, nil, b.layout.SourceFiles())
	if err != nil {
		return err
	}
	b.asProgram = got.TopLevel
	return nil
}
