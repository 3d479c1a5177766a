package rust

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// cargo has Cargo build the manifest's packages.
type cargo struct {
	*build
	// callee is the file of the function that the tests call, if they do.
	callee   string
	metadata metadata
	// selected are the packages that are built and tested.
	selected []cargoPackage
	// droppedForTests are those of the dropped crates that were dependencies of tests.
	droppedForTests []string
}

const targetFolder = kit.BinFolder + "/target/debug"

// pathInSandbox returns where a submitted file is compiled. With build logic that is the copy which nothing can write to, so
// that what is compiled is what was submitted.
func (b *build) pathInSandbox(p string) string {
	if b.Job.BuildLogic == api.LogicGate {
		return path.Join(guest.WorkDir, p)
	}
	return path.Join(guest.SourceDir, p)
}

// run starts Cargo on the files below top. It starts outside them, where it finds no settings of the submission's.
func (c *cargo) run(ctx context.Context, top, command string, more ...string) (printed []byte, complaints string, err error) {
	argv := []string{"/opt/gate/cargo", "--config=/opt/gate/config.toml", command, "--manifest-path=" + path.Join(top, c.manifest.path)}
	if level := c.Optimisation(); level > 0 {
		argv = append(argv, fmt.Sprint("--config=profile.dev.opt-level=", level),
			"--config=profile.dev.overflow-checks=false", "--config=profile.dev.debug-assertions=false")
	}
	printed, _, complaints, err = c.Run(ctx, run.Command{Argv: append(argv, more...), Dir: "/", Env: []string{"CARGO_HOME=/tmp/cargo"}})
	return printed, complaints, err
}

func (c *cargo) compileAll(ctx context.Context) error {
	c.dropped = map[string]string{}
	resolve := func(ctx context.Context) error { return c.resolve(ctx, guest.WorkDir) }
	for _, step := range []func(context.Context) error{c.load, resolve, c.freeze, c.compileTargets} {
		if err := step(ctx); err != nil || !c.Succeeded() {
			return err
		}
	}
	return nil
}

// freeze brings the read-only copy of the files up to date with the manifests and the lock file that were resolved.
func (c *cargo) freeze(ctx context.Context) error {
	c.root = path.Clean("." + strings.TrimPrefix(c.metadata.Root, guest.WorkDir))
	if c.Job.BuildLogic == api.LogicGate {
		return nil
	}
	made, _, err := c.Read(ctx, []string{path.Join(c.root, lockFile)})
	if err != nil {
		return err
	}
	for _, f := range made {
		c.rewrite(f.Path, f.Content)
	}
	if err := c.Refill(); err != nil {
		return err
	}
	return c.resolve(ctx, guest.SourceDir) // a package's id has its path
}

// manifestOf returns nil for a package that was not submitted.
func (c *cargo) manifestOf(file string) *manifest {
	p, _ := c.submitted(file)
	if i := slices.IndexFunc(c.manifests, func(m *manifest) bool { return m.path == p }); i >= 0 {
		return c.manifests[i]
	}
	return nil
}

// choose selects all of a workspace's members, unless the manifest is a member's or names the default ones.
func (c *cargo) choose() {
	ids := c.metadata.Defaults
	if workspace := get[table](c.manifest.data, "workspace"); workspace != nil && workspace["default-members"] == nil {
		ids = c.metadata.Members
	}
	c.selected = slices.DeleteFunc(slices.Clone(c.metadata.Packages), func(p cargoPackage) bool {
		m := c.manifestOf(p.Manifest)
		return !slices.Contains(ids, p.ID) || m == nil || m.isFuzzer() && len(ids) > 1
	})
}

func (c *cargo) packageFlags() []string {
	var flags []string
	for _, p := range c.selected {
		flags = append(flags, "--package="+p.Name+"@"+p.Version)
	}
	return flags
}

var needsNightly = regexp.MustCompile(`#!\s*\[\s*(cfg_attr.*)?feature\s*\(`)

func (t target) kind() kind {
	for k, name := range targetKeys {
		if slices.Contains(t.Kind, name) {
			return kind(k)
		}
	}
	return library
}

func (t target) isScript() bool { return slices.Contains(t.Kind, "custom-build") }

func (c *cargo) selectedTargets(wanted func(target) bool) []target {
	var all []target
	for _, p := range c.selected {
		all = append(all, slices.DeleteFunc(slices.Clone(p.Targets), func(t target) bool { return t.isScript() || !wanted(t) })...)
	}
	return all
}

// targetFlags ask for what `cargo test` builds, and for the benchmarks unless one needs what the gate lacks. Where no test
// will run, neither do tests need their crates.
func (c *cargo) targetFlags() []string {
	flags, dropped := []string{"--bins"}, slices.Collect(maps.Keys(c.dropped))
	if len(c.selectedTargets(func(t target) bool { return t.kind() == library })) > 0 {
		flags = append(flags, "--lib")
	}
	if !c.Job.RunsSuite() && usedBeyondBenchmarks(c.Job, c.droppedForTests) {
		return flags
	}
	flags = append(flags, "--tests", "--examples")
	usesDropped := uses(c.Job, dropped)
	needsMore := func(p string) bool { return usesDropped(p) || kit.Holding(c.Job, needsNightly)(p) }
	var possible, impossible []string
	for _, t := range c.selectedTargets(func(t target) bool { return t.kind() == benchmark }) {
		root, _ := c.submitted(t.Source)
		if len(t.Required) > 0 || slices.ContainsFunc(slices.Collect(maps.Keys(c.reach([]string{root}, kit.Any))), needsMore) {
			impossible = append(impossible, "--bench="+t.Name)
		}
		possible = append(possible, "--bench="+t.Name)
	}
	return append(flags, slices.DeleteFunc(possible, func(flag string) bool { return slices.Contains(impossible, flag) })...)
}

func (c *cargo) compileTargets(ctx context.Context) error {
	c.choose()
	flags := append(c.packageFlags(), "--message-format=json-diagnostic-short")
	printed, complaints, err := c.run(ctx, c.pathInSandbox("."), "build", append(flags, c.targetFlags()...)...)
	if err != nil || c.Stopped() {
		return err
	}
	messages, ending := slices.Collect(kit.Lines[message](printed)), c.Ending
	rules, _, _, err := c.Run(ctx, run.Command{
		Argv: []string{"/bin/sh", "-c", "head -q -n 1 deps/*.d examples/*-*.d build/*/*.d"}, Dir: path.Join(guest.WorkDir, targetFolder),
	})
	if err != nil || c.Stopped() {
		return err
	}
	c.Ending = ending
	read := c.sourcesByOutput(rules)
	c.noteMessages(messages, read)
	if !c.Succeeded() {
		c.explain(messages, complaints)
		return nil
	}
	for _, m := range messages {
		if m.Reason == "compiler-artifact" && !m.Target.isScript() && c.manifestOf(m.Manifest) != nil {
			c.noteArtifact(m, messages, read)
		}
	}
	return nil
}

func (c *cargo) compileDoctests(ctx context.Context) ([]byte, error) {
	if len(c.selectedTargets(func(t target) bool { return t.Doctest })) == 0 {
		return nil, nil
	}
	c.selected = slices.DeleteFunc(c.selected, func(p cargoPackage) bool {
		return !slices.ContainsFunc(p.Targets, func(t target) bool { return t.Doctest })
	})
	flags := append(c.packageFlags(), "--doc", "--no-fail-fast")
	if c.Job.Tests.Suite.IncludeIgnored {
		flags = append(flags, "--", "--include-ignored")
	}
	printed, complaints, err := c.run(ctx, c.pathInSandbox("."), "test", flags...)
	return append(printed, complaints...), err
}
