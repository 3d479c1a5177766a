package executor

import (
	"errors"
	"runtime"

	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/internal/settings"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/feed"
	"github.com/buildgate/buildgate/internal/workspace"
)

// Settings are the operator's choices for building.
type Settings struct {
	Image, WorkspaceRoot, FeedDir, Runtime string
	// Concurrency is the builds at once in each lane. MaxCompilers of 0 follows from it.
	Concurrency, MaxCompilers int
	WarmUpBuilds              int
	AllowUnknownIsolation     bool

	// Backend is "docker" or "host". The host backend also needs AllowUnsandboxed.
	Backend          string
	AllowUnsandboxed bool
}

// DefaultSettings returns those that the manual gives.
func DefaultSettings() *Settings {
	return &Settings{
		Image: "buildgate/dotnet-build:latest", WorkspaceRoot: workspace.DefaultRoot(), FeedDir: feed.DefaultDir(),
		Concurrency: runtime.NumCPU(), Backend: "docker",
		WarmUpBuilds: 72, // the runtime optimises a method after 30 calls
	}
}

// Bind makes flags and variables of all but the host backend's settings.
func (s *Settings) Bind(flags *pflag.FlagSet) {
	s.BindImage(flags)
	s.BindFeed(flags)
	settings.Bind(flags, func(f *pflag.FlagSet) {
		f.StringVar(&s.WorkspaceRoot, "workspace-root", s.WorkspaceRoot, "the folder for workspaces; the engine must see it at the same path")
		f.StringVar(&s.Runtime, "runtime", s.Runtime, "the container runtime, such as runsc; the engine's default if empty")
		f.IntVar(&s.Concurrency, "concurrency", s.Concurrency, "builds at once in each lane")
		f.IntVar(&s.MaxCompilers, "max-compilers", s.MaxCompilers, "resident compilers, each of which serves one tenant; 0 is twice the concurrency, plus 2")
		f.IntVar(&s.WarmUpBuilds, "warm-up-builds", s.WarmUpBuilds, "a worker's new compiler builds a sample this often; with fewer it is ready sooner, and slower at first")
		f.BoolVar(&s.AllowUnknownIsolation, "allow-unknown-isolation", s.AllowUnknownIsolation, "build even if an isolation check cannot be made, and withhold the claim")
	})
}

// BindImage binds only the image's name.
func (s *Settings) BindImage(flags *pflag.FlagSet) {
	settings.Bind(flags, func(f *pflag.FlagSet) { f.StringVar(&s.Image, "image", s.Image, "the sandbox's image") })
}

// BindFeed binds only the feed's folder.
func (s *Settings) BindFeed(flags *pflag.FlagSet) {
	settings.Bind(flags, func(f *pflag.FlagSet) {
		f.StringVar(&s.FeedDir, "feed-dir", s.FeedDir, "the offline NuGet feed; the engine must see it at the same path")
	})
}

// BindHost binds the host backend's two opt-ins. The second is only a flag, so that no inherited environment is enough.
func (s *Settings) BindHost(flags *pflag.FlagSet) {
	settings.Bind(flags, func(f *pflag.FlagSet) {
		f.StringVar(&s.Backend, "backend", s.Backend, "docker, or host to build with this machine's .NET SDK and no isolation")
	})
	flags.BoolVar(&s.AllowUnsandboxed, "allow-unsandboxed", false, "with --backend host: accept that the submission can do all that you can")
}

func (s *Settings) check() error {
	switch {
	case s.Concurrency < 1 || s.MaxCompilers < 0:
		return errors.New("GATE_CONCURRENCY must be at least 1, and GATE_MAX_COMPILERS at least 0")
	case s.WarmUpBuilds < 1 || s.WarmUpBuilds > 1000:
		return errors.New("GATE_WARM_UP_BUILDS must be from 1 to 1000")
	case s.Backend != "docker" && s.Backend != "host":
		return errors.New(`GATE_BACKEND is "docker" or "host"`)
	case s.Backend == "host" && !s.AllowUnsandboxed:
		return errors.New("the host backend isolates nothing, so a submission can do all that you can; to accept that, also pass --allow-unsandboxed")
	}
	return nil
}
