// Package doctor checks, in order, all that a gate needs on this machine or of a service, and says how to mend each fault.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/executor/images"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/service/store"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// Finding is how one check came out. It has a Fault, or was Skipped, or else is well.
type Finding struct {
	Name, Detail string
	Fault        error
	Skipped      bool
}

// Doctor holds the settings to check.
type Doctor struct {
	Settings *setup.Settings
	Policy   buildgate.Policy
	RedisURL string // empty if there is no service

	engine    *sandbox.Engine
	info      sandbox.Info
	executor  *executor.Executor
	languages []toolchain.Language // those that the settings serve
}

var errNoRedis = errors.New("GATE_REDIS_URL is not set; only the service needs Redis")

// check is skipped unless the one that it needs, if any, came out well.
type check struct {
	name, needs string
	run         func(context.Context) (string, error)
}

// Examine makes the checks of this machine.
func (d *Doctor) Examine(ctx context.Context) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		defer d.close()
		examine(ctx, []check{
			{"engine", "", d.checkEngine},
			{"limits", "engine", d.checkLimits},
			{"image", "engine", d.checkImage},
			{"workspace", "image", d.checkSandbox},
			{"build", "workspace", d.checkBuild},
			{"redis", "", d.checkRedis},
		})(yield)
	}
}

func examine(ctx context.Context, checks []check) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		well := map[string]bool{"": true}
		for _, check := range checks {
			found := Finding{Name: check.name, Detail: "needs the " + check.needs + " check to pass", Skipped: !well[check.needs]}
			if !found.Skipped {
				found.Detail, found.Fault = check.run(ctx)
			}
			if errors.Is(found.Fault, errNoRedis) {
				found = Finding{Name: check.name, Detail: errNoRedis.Error(), Skipped: true}
			}
			well[check.name] = found.Fault == nil && !found.Skipped
			if ctx.Err() != nil || !yield(found) {
				return
			}
		}
	}
}

// close reports nothing: what cannot be removed now, the next run reaps.
func (d *Doctor) close() {
	if d.executor != nil {
		_ = d.executor.Close()
	}
	if d.engine != nil {
		_ = d.engine.Close()
	}
}

func (d *Doctor) checkEngine(ctx context.Context) (_ string, err error) {
	d.engine, err = sandbox.Connect(ctx)
	if err != nil {
		return "", err
	}
	d.info = d.engine.Info
	if runtime := d.Settings.Runtime; runtime != "" && d.info.Runtimes[runtime] == "" {
		return "", fmt.Errorf("the engine has no runtime %q; add it to the engine's daemon.json, or unset GATE_RUNTIME", runtime)
	}
	name := "Docker"
	if d.info.Podman {
		name = "Podman"
	}
	if d.info.Rootless {
		name = "rootless " + name
	}
	return fmt.Sprintf("%s %s at %s, %d CPUs", name, d.info.Version, d.info.Host, d.info.CPUs), nil
}

func (d *Doctor) checkLimits(context.Context) (string, error) {
	missing := strings.Join(d.info.MissingLimits, ", ")
	switch {
	case d.info.Rootless && d.info.CgroupVersion == "1":
		return "", errors.New("a rootless engine enforces no limits on cgroup v1; boot with `systemd.unified_cgroup_hierarchy=1`, or run it as root")
	case missing == "" || d.info.Podman: // Podman does not say what it can enforce; the sandbox's own check finds out
		return "memory, CPU and process limits, with cgroup v" + d.info.CgroupVersion, nil
	case d.info.Rootless:
		return "", fmt.Errorf("the engine cannot enforce the limits on %s; set `Delegate=cpu memory pids` for your user@.service", missing)
	}
	return "", fmt.Errorf("the engine cannot enforce the limits on %s; boot a kernel with those cgroup controllers switched on", missing)
}

func (d *Doctor) checkImage(ctx context.Context) (string, error) {
	languages, err := d.Settings.Languages()
	if err != nil {
		return "", err
	}
	var matches []string
	for _, language := range languages {
		image, err := images.Find(ctx, d.engine, d.Settings, language)
		if err != nil {
			return "", err
		}
		matches = append(matches, image.Name+" matches this binary")
	}
	d.languages = languages
	return strings.Join(matches, "; "), nil
}

func (d *Doctor) checkSandbox(ctx context.Context) (_ string, err error) {
	d.executor, err = executor.Open(ctx, d.Settings, executor.Options{Defaults: d.Policy.Defaults, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		return "", err
	}
	isolation, err := d.executor.Probe(ctx, d.languages[0].Name())
	return fmt.Sprintf("the engine sees %s, and isolation is %s by %d checks",
		d.Settings.WorkspaceRoot, isolation.Claim, len(isolation.Checks)), err
}

// checkBuild shows that good code passes in one lane, and that broken code fails for its real reason in the other.
func (d *Doctor) checkBuild(ctx context.Context) (string, error) {
	for _, language := range d.languages {
		sample := language.Profile().Sample
		if err := d.try(ctx, sample.Path, sample.Good, api.LaneFull, "passed"); err != nil {
			return "", err
		}
		if err := d.try(ctx, sample.Path, sample.Broken, api.LaneAuto, "failed "+sample.Code); err != nil {
			return "", err
		}
	}
	return "good code passed in the full lane, and broken code failed in the fast lane", nil
}

// try builds one file, and holds its status and first code against want.
func (d *Doctor) try(ctx context.Context, path, source string, lane api.Lane, want string) error {
	submission := api.Submission{Files: []api.File{api.NewFile(path, []byte(source), "")}, Options: api.Options{Lane: lane}}
	job, refusal := registry.Admission(d.Policy).Admit(submission, buildgate.Grant{Scopes: buildgate.AllScopes()}, admission.Base{})
	if refusal != nil {
		return fmt.Errorf("the limits admit not even one line: %w", refusal)
	}
	result, err := d.executor.Build(ctx, job, nil)
	if err != nil {
		return err
	}
	got, said := string(result.Status), ""
	if len(result.Diagnostics) > 0 {
		got, said = got+" "+result.Diagnostics[0].Code, result.Diagnostics[0].Message
	}
	if got != want {
		const advice = "raise the GATE_DEFAULT_ limits, or run `gate image build` again"
		return fmt.Errorf("%q gave %q, not %q (%s); %s", source, got, want, said, advice)
	}
	return nil
}

func (d *Doctor) checkRedis(ctx context.Context) (string, error) {
	if d.RedisURL == "" {
		return "", errNoRedis
	}
	problems, err := store.CheckRedis(ctx, d.RedisURL)
	if err == nil && len(problems) > 0 {
		err = errors.New(strings.Join(problems, "; "))
	}
	return "it answers, persists and does not evict", err
}
