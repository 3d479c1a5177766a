package toolchain

import (
	"context"
	"log/slog"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// Driver compiles one language. It only observes: the executor runs what it built, and buildgate gives the verdict.
// It is safe for concurrent use.
type Driver interface {
	// Contents says what the gate can build with now.
	Contents() Contents
	// Refresh looks again at what can change while the gate runs. It is called every few seconds.
	Refresh()
	// Pools lists the kinds of sandbox that Compile takes.
	Pools() []Pool
	// Compile builds the bench's job. Whatever is wrong with the submission is part of what it returns. An error is the
	// gate's fault, the end of ctx, or a [*buildgate.HandOver].
	Compile(ctx context.Context, bench Bench) (Built, error)
}

// Config is what a driver is opened with.
type Config struct {
	Log      *slog.Logger
	Defaults api.Limits
	// Image tells this image from any other, for the keys of what a driver keeps.
	Image string
	// FeedDir is the offline feed, as this process sees it.
	FeedDir string
	// Upstream is where the packages that the feed lacks may come from.
	Upstream Upstream
	// Packages is nil unless the language has an ecosystem.
	Packages *packages.Feed
	// CacheDir, if it is not empty, is a folder for what the next process could use again.
	CacheDir string
	// Warm is how many builds at once each lane keeps sandboxes ready for. With 0, each is started when it is needed.
	Warm, MaxCompilers int
	// WarmUpBuilds is how often a compiler that is started ahead builds a sample.
	WarmUpBuilds int
}

// Contents is what a driver builds with, besides its image.
type Contents struct {
	SDK        string
	Frameworks []string
	Packages   []api.Package
	// Digest changes whenever the packages that a build can get do. Fetching one from the upstream source is no change.
	Digest string
}

// Pool describes sandboxes of one kind.
type Pool struct {
	Name string
	// Size is how many are kept ready. Max, if above zero, caps how many there are.
	Size, Max int
	// Resident sandboxes run only the gate's own tools, and serve one tenant's builds in turn. Others serve once.
	Resident bool
	// Ancillary ones only prepare a build, and get none of its sources.
	Ancillary bool
	// Reset says that a resident sandbox must pass a reset before it serves again.
	Reset bool
	// WarmUp, if not nil, prepares a new sandbox. For one that a build waits for, it does only what pays at once.
	WarmUp func(ctx context.Context, guest Guest, awaited bool) error
}

// Guest answers requests from inside a sandbox. Its replies are untrusted.
type Guest interface {
	// Do returns the last reply and its body. live, if not nil, gets the output that comes before.
	Do(ctx context.Context, request guest.Request, body [][]byte, live func([]byte)) (guest.Reply, []byte, error)
}

// Bench is one job's place in the executor. It keeps the job's clock and evidence.
type Bench interface {
	Job() *buildgate.Job
	// Limits are the job's, as the engine can enforce them.
	Limits() api.Limits
	// Print passes on the start of the build's output as it comes. All that it gets must be a prefix of the output.
	Print(text string)
	// Prime starts a sandbox of a pool that has none, for a driver that will soon take one.
	Prime(pool string)
	// Take returns a sandbox, which must be released. The wait for it is not on the job's clock.
	Take(ctx context.Context, need Need) (Sandbox, error)
}

// Need says which sandbox a driver wants.
type Need struct {
	Pool   string
	Limits api.Limits
	// Unused asks a resident pool for one that has served no build.
	Unused bool
	// Lowered takes a warm one even for Limits below the defaults. Its tools and its disk are then sized for the defaults.
	Lowered bool
}

// A warm compiler would hardly live within less than this.
const (
	leastWarmMemoryMB = 384
	leastWarmPids     = 48
)

// CompilerNeeds returns how to ask for a warm compiler, and how for a new one with just these limits. If the first runs
// out of anything, the second has the last word.
func CompilerNeeds(pool string, limits, usual api.Limits) (warm, own Need) {
	own = Need{Pool: pool, Limits: limits, Unused: true}
	switch {
	case buildgate.SameResources(limits, usual):
		return Need{Pool: pool, Limits: usual}, own
	case limits.MemoryMB < leastWarmMemoryMB || limits.Pids < leastWarmPids:
		return own, own
	}
	// Most builds that ask for more than the defaults need no more.
	limits.MemoryMB, limits.CPUs, limits.Pids = min(limits.MemoryMB, usual.MemoryMB), min(limits.CPUs, usual.CPUs), min(limits.Pids, usual.Pids)
	return Need{Pool: pool, Limits: limits, Lowered: true}, own
}

// Sandbox is lent to a driver. Each request gets what is left of the job's time, whatever timeout it names. Only a
// resident one that is released as fit serves again.
type Sandbox interface {
	run.Sandbox
	// Uses counts the requests for which its pool lent it before.
	Uses() int
}
