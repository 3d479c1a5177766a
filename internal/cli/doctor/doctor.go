// Package doctor checks, in order, all that a gate needs on this machine, and says how to mend each fault.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/service/store"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
)

// Finding is how one check came out. It has a Fault, or was Skipped, or else is well.
type Finding struct {
	Name, Detail string
	Fault        error
	Skipped      bool
}

// Doctor holds the settings to check.
type Doctor struct {
	Settings *executor.Settings
	Policy   buildgate.Policy
	RedisURL string // empty if there is no service

	engine   *sandbox.Engine
	info     sandbox.Info
	executor *executor.Executor
}

var errNoRedis = errors.New("GATE_REDIS_URL is not set; only the service needs Redis")

// Examine makes the checks. One that depends on a check that failed is skipped.
func (d *Doctor) Examine(ctx context.Context) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		defer d.close()
		well := map[string]bool{"": true}
		for _, check := range []struct {
			name, needs string
			run         func(context.Context) (string, error)
		}{
			{"engine", "", d.checkEngine},
			{"limits", "engine", d.checkLimits},
			{"image", "engine", d.checkImage},
			{"workspace", "image", d.checkSandbox},
			{"build", "workspace", d.checkBuild},
			{"redis", "", d.checkRedis},
		} {
			found := Finding{Name: check.name, Detail: "needs the " + check.needs + " check to pass", Skipped: !well[check.needs]}
			if !found.Skipped {
				found.Detail, found.Fault = check.run(ctx)
			}
			if errors.Is(found.Fault, errNoRedis) {
				found = Finding{Name: check.name, Detail: errNoRedis.Error(), Skipped: true}
			}
			if well[check.name] = found.Fault == nil && !found.Skipped; ctx.Err() != nil || !yield(found) {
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
	if d.engine, err = sandbox.Connect(ctx); err != nil {
		return "", err
	}
	if d.info, err = d.engine.Info(ctx); err != nil {
		return "", err
	}
	if runtime := d.Settings.Runtime; runtime != "" && !slices.Contains(d.info.Runtimes, runtime) {
		return "", fmt.Errorf("the engine has no runtime %q; add it to the engine's daemon.json, or unset GATE_RUNTIME", runtime)
	}
	return fmt.Sprintf("Docker %s at %s, %d CPUs", d.info.Version, d.info.Host, d.info.CPUs), nil
}

func (d *Doctor) checkLimits(context.Context) (string, error) {
	if missing := d.info.MissingLimits; len(missing) > 0 {
		return "", fmt.Errorf("the engine cannot enforce the limits on %s; boot with `cgroup_enable=memory swapaccount=1`, "+
			"or for a rootless engine delegate the cpu, memory and pids controllers to your user", strings.Join(missing, ", "))
	}
	return "memory, swap, CPU and process limits, with cgroup v" + d.info.CgroupVersion, nil
}

func (d *Doctor) checkImage(ctx context.Context) (string, error) {
	image, err := d.engine.Image(ctx, d.Settings.Image)
	if err != nil {
		return "", err
	}
	return image.Name + " matches this binary", executor.CheckImage(image)
}

func (d *Doctor) checkSandbox(ctx context.Context) (_ string, err error) {
	if d.executor, err = executor.Open(ctx, d.Settings, executor.Options{Defaults: d.Policy.Defaults, Log: slog.New(slog.DiscardHandler)}); err != nil {
		return "", err
	}
	isolation, err := d.executor.TrySandbox(ctx)
	return fmt.Sprintf("the engine sees %s, and isolation is %s by %d checks", d.Settings.WorkspaceRoot, isolation.Claim, len(isolation.Checks)), err
}

// checkBuild shows that good code passes in one lane, and that broken code fails for its real reason in the other.
func (d *Doctor) checkBuild(ctx context.Context) (string, error) {
	for _, trial := range []struct {
		lane   api.Lane
		source string
		want   string
	}{{api.LaneFull, "class A { }", "passed"}, {api.LaneAuto, `class A { int n = ""; }`, "failed CS0029"}} {
		submission := api.Submission{Files: []api.File{api.NewFile("A.cs", []byte(trial.source), "")}, Options: api.Options{Lane: trial.lane}}
		job, refusal := buildgate.Admission{Policy: d.Policy, Toolchain: dotnet.Toolchain{}}.Admit(submission, buildgate.Grant{Scopes: buildgate.AllScopes()}, nil)
		if refusal != nil {
			return "", fmt.Errorf("the limits admit not even one line: %w", refusal)
		}
		result, err := d.executor.Build(ctx, job, nil)
		if err != nil {
			return "", err
		}
		got, said := string(result.Status), ""
		if len(result.Diagnostics) > 0 {
			got, said = got+" "+result.Diagnostics[0].Code, result.Diagnostics[0].Message
		}
		if got != trial.want {
			return "", fmt.Errorf("%q gave %q, not %q (%s); raise the GATE_DEFAULT_ limits, or run `gate image build` again", trial.source, got, trial.want, said)
		}
	}
	return "good code passed in the full lane, and broken code failed in the fast lane", nil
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
