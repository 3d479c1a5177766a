// Package setup holds the operator's choices for building, with their flags.
package setup

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/settings"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
	"github.com/buildgate/buildgate/internal/workspace"
)

// The values of GATE_SANDBOX_REUSE.
const (
	ReuseNever     = "never"
	ReuseByProgram = "program"
	ReuseByTenant  = "tenant"
)

// Settings are the operator's choices for building.
type Settings struct {
	// Toolchains names those that a worker serves, with commas between.
	Toolchains                      string
	WorkspaceRoot, FeedDir, Runtime string
	// Concurrency is the builds at once in each lane. MaxCompilers of 0 follows from it.
	Concurrency, MaxCompilers int
	WarmUpBuilds              int
	AllowUnknownIsolation     bool
	// SandboxReuse is "never", "program" or "tenant".
	SandboxReuse string
	// Upstream is .NET's, and has the bounds for all. upstreams has the other ecosystems' own settings, by their names.
	Upstream  toolchain.Upstream
	upstreams map[string]*toolchain.Upstream

	// Backend is "docker" or "host". The host backend also needs AllowUnsandboxed.
	Backend          string
	AllowUnsandboxed bool

	// images holds the names of the sandboxes' images by toolchain, and bases those of the base images by setting.
	images, bases map[string]*string
}

// DefaultSettings returns those that the manual gives.
func DefaultSettings() *Settings {
	s := &Settings{
		Toolchains: buildgate.DefaultToolchain, WorkspaceRoot: workspace.DefaultRoot(), FeedDir: workspace.DefaultFeedDir(),
		Concurrency: runtime.NumCPU(), Backend: "docker", SandboxReuse: ReuseByProgram,
		Upstream:     toolchain.Upstream{Timeout: time.Minute, MaxMB: 1024, FeedMB: 20480},
		WarmUpBuilds: 72, // the runtime optimises a method after 30 calls
		images:       map[string]*string{}, bases: map[string]*string{},
	}
	for _, language := range registry.Languages {
		s.images[language.Name()] = new("buildgate/" + language.Image.Folder + ":latest")
	}
	return s
}

// Image returns the name of a language's sandbox image.
func (s *Settings) Image(language toolchain.Language) string { return *s.images[language.Name()] }

// Served returns the names in Toolchains, each once, in their order.
func (s *Settings) Served() []string {
	var names []string
	for name := range strings.SplitSeq(strings.ToLower(s.Toolchains), ",") {
		name = strings.TrimSpace(name)
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Languages returns those that Toolchains names. There is at least one.
func (s *Settings) Languages() ([]toolchain.Language, error) {
	var languages []toolchain.Language
	for _, name := range s.Served() {
		if language, known := registry.Find(name); known {
			languages = append(languages, language)
		}
	}
	if len(languages) == 0 || len(languages) < len(s.Served()) {
		known := strings.Join(registry.Toolchains().Names(), ", ")
		return nil, fmt.Errorf("GATE_TOOLCHAINS=%q must name some of %s, with commas between", s.Toolchains, known)
	}
	return languages, nil
}

// Bind makes flags and variables of all but the host backend's settings.
func (s *Settings) Bind(flags *pflag.FlagSet) {
	s.BindImages(flags)
	s.BindFeed(flags)
	s.bindUpstream(flags)
	settings.Bind(flags, func(f *pflag.FlagSet) {
		f.StringVar(&s.Toolchains, "toolchains", s.Toolchains, "the toolchains to serve, with commas between; the first is always kept warm")
		f.StringVar(&s.WorkspaceRoot, "workspace-root", s.WorkspaceRoot, "the folder for workspaces; the engine must see it at the same path")
		f.StringVar(&s.Runtime, "runtime", s.Runtime, "the container runtime, such as crun; the engine's default if empty")
		f.IntVar(&s.Concurrency, "concurrency", s.Concurrency, "builds at once in each lane")
		f.IntVar(&s.MaxCompilers, "max-compilers", s.MaxCompilers, "resident compilers, each of which serves one tenant; 0 is as many as fit in half the memory")
		f.IntVar(&s.WarmUpBuilds, "warm-up-builds", s.WarmUpBuilds, "a worker's new compiler builds a sample this often; with fewer it is ready sooner, and slower at first")
		f.StringVar(&s.SandboxReuse, "sandbox-reuse", s.SandboxReuse, "whose runs may share a sandbox, with a verified reset between: one program's, one tenant's, or never")
		f.BoolVar(&s.AllowUnknownIsolation, "allow-unknown-isolation", s.AllowUnknownIsolation, "build even if an isolation check cannot be made, and withhold the claim")
	})
}

// BindImages binds only the images' names: --image for the default toolchain, and --image-NAME for each other.
func (s *Settings) BindImages(flags *pflag.FlagSet) {
	settings.Bind(flags, func(f *pflag.FlagSet) {
		for name, image := range s.images {
			flag := strings.TrimSuffix("image-"+name, "-"+buildgate.DefaultToolchain)
			f.StringVar(image, flag, *image, "the sandbox's image for "+name)
		}
	})
}

// BindBases binds the images that `gate image build` builds on.
func (s *Settings) BindBases(flags *pflag.FlagSet) {
	settings.Bind(flags, func(f *pflag.FlagSet) {
		for _, language := range registry.Languages {
			for _, base := range language.Image.Bases {
				if s.bases[base.Setting] == nil {
					s.bases[base.Setting] = f.String(base.Setting, "", base.Usage)
				}
			}
		}
	})
}

// BindFeed binds only the feed's folder.
func (s *Settings) BindFeed(flags *pflag.FlagSet) {
	settings.Bind(flags, func(f *pflag.FlagSet) {
		f.StringVar(&s.FeedDir, "feed-dir", s.FeedDir, "the offline package feed; the engine must see it at the same path")
	})
}

// BindHost binds the host backend's two opt-ins. The second is only a flag, so that no inherited environment is enough.
func (s *Settings) BindHost(flags *pflag.FlagSet) {
	settings.Bind(flags, func(f *pflag.FlagSet) {
		f.StringVar(&s.Backend, "backend", s.Backend, "docker, or host to build with this machine's own SDK and no isolation")
	})
	flags.BoolVar(&s.AllowUnsandboxed, "allow-unsandboxed", false, "with --backend host: accept that the submission can do all that you can")
}

// Check reports a setting that is wrong.
func (s *Settings) Check() error {
	if _, err := s.Languages(); err != nil {
		return err
	}
	switch {
	case s.Concurrency < 1 || s.MaxCompilers < 0:
		return errors.New("GATE_CONCURRENCY must be at least 1, and GATE_MAX_COMPILERS at least 0")
	case s.WarmUpBuilds < 1 || s.WarmUpBuilds > 1000:
		return errors.New("GATE_WARM_UP_BUILDS must be from 1 to 1000")
	case !slices.Contains([]string{ReuseNever, ReuseByProgram, ReuseByTenant}, s.SandboxReuse):
		return errors.New(`GATE_SANDBOX_REUSE is "never", "program" or "tenant"`)
	case s.Backend != "docker" && s.Backend != "host":
		return errors.New(`GATE_BACKEND is "docker" or "host"`)
	case s.Backend == "host" && !s.AllowUnsandboxed:
		return errors.New("the host backend isolates nothing, so a submission can do all that you can; to accept that, also pass --allow-unsandboxed")
	}
	return s.checkUpstreams()
}

// Base returns the image that a setting names, if any.
func (s *Settings) Base(setting string) string {
	if chosen := s.bases[setting]; chosen != nil {
		return *chosen
	}
	return ""
}
