package rust

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// direct builds a plan with one start of rustc for each crate.
type direct struct{ *build }

func (b direct) compileAll(ctx context.Context) error {
	if b.manifest == nil {
		b.flags = append(b.flags, b.stockFlags()...)
	}
	withTests := b.Job.RunsSuite() || slices.ContainsFunc(b.Sources, kit.Holding(b.Job, mentionsTests))
	for _, asTests := range []bool{false, true} {
		for i, c := range b.crates {
			if c.kind == benchmark || asTests && c.kind != tests && (!withTests || c.kind == example) || !asTests && c.kind == tests {
				continue
			}
			if err := b.compileCrate(ctx, i, asTests); err != nil || !b.Succeeded() {
				return err
			}
		}
	}
	for _, c := range b.crates {
		if c.kind != benchmark {
			continue
		}
		if err := b.try(ctx, c, "--test"); err != nil || !b.Succeeded() {
			return err
		}
	}
	return b.tryFeatures(ctx)
}

func (b direct) compileCrate(ctx context.Context, index int, asTests bool) error {
	c := b.crates[index]
	file, what := fmt.Sprintf("%s/%d", kit.BinFolder, index), "--crate-type=bin"
	if asTests {
		file, what = file+"-tests", "--test"
	} else if c.kind == library {
		file, what = fmt.Sprintf("%s/lib%s.rlib", kit.BinFolder, c.name), "--crate-type=lib"
	}
	printed, _, err := b.Exec(ctx, b.command(c, what, file, b.Optimisation()), b.env)
	if err != nil || b.Stopped() {
		return err
	}
	found := b.diagnose(reportsIn(printed), c.root)
	b.Diagnostics, b.LastWords = append(b.Diagnostics, found...), diagnostics.Clip(string(printed), kit.MaxMessage)
	b.Crashed = *b.Exit > 1
	sources, err := b.Dependencies(ctx, file+".d")
	b.Compiled = append(b.Compiled, sources...)
	b.Reach(stageOf(found), append(sources, c.root))
	made := linked{crate: c, file: file, sources: sources, folder: ".", env: b.env}
	if b.manifest != nil {
		made.folder = b.manifest.folder
	}
	switch {
	case asTests:
		b.testers = append(b.testers, made)
	case c.kind == library:
		b.extern, b.libraries = []string{"--extern=" + c.name + "=" + file}, []linked{made}
	default:
		b.programs = append(b.programs, made)
	}
	return err
}

// needsMore matches the errors of code that needs a crate or a nightly compiler, and so proves nothing about it.
var needsMore = regexp.MustCompile("^E0(463|554|635|658|725): |" + noCrate.String())

// try checks a crate in a form that `cargo test` does not build. Its errors count only if they are all in files that were
// left out, and none comes of something that the gate lacks.
func (b direct) try(ctx context.Context, c crate, what string, more ...string) error {
	const file = kit.BinFolder + "/tried"
	argv := b.command(c, what, file, 0, append(more, "--cap-lints=allow", "-Zallow-features=test")...)
	argv[slices.Index(argv, "--emit=link="+file+",dep-info="+file+".d")] = "--emit=metadata,dep-info=" + file + ".d"
	printed, _, err := b.Exec(ctx, argv, append([]string{"RUSTC_BOOTSTRAP=1"}, b.env...))
	if err != nil || b.Stopped() {
		return err
	}
	if b.Succeeded() {
		sources, err := b.Dependencies(ctx, file+".d")
		b.Compiled = append(b.Compiled, sources...)
		return err
	}
	found := b.diagnose(reportsIn(printed), c.root)
	b.Exit, b.Unavailable = new(0), false
	provesNothing := func(d api.Diagnostic) bool {
		return d.Line == 0 || slices.Contains(b.Compiled, d.Path) || needsMore.MatchString(d.Code+": "+d.Message)
	}
	if len(found) > 0 && !slices.ContainsFunc(found, provesNothing) {
		b.Fail(found...)
	}
	return nil
}

const maxTriedFeatures = 8

// tryFeatures checks the library with each feature that is off and needs no crate, while any of its files is left out.
func (b direct) tryFeatures(ctx context.Context) error {
	if b.manifest == nil || len(b.libraries) == 0 {
		return nil
	}
	m, lib := b.manifest, b.libraries[0].crate
	usual := m.features("default")
	features := slices.DeleteFunc(slices.Sorted(maps.Keys(get[table](m.data, "features"))), func(name string) bool {
		return usual[name] || m.needsCrates(m.features(name))
	})
	isLeftOut := func(p string) bool { return isBelow(p, path.Dir(lib.root)) && !slices.Contains(b.Compiled, p) }
	for _, name := range features[:min(len(features), maxTriedFeatures)] {
		if !slices.ContainsFunc(b.Sources, isLeftOut) {
			break
		}
		if err := b.try(ctx, lib, "--crate-type=lib", featureFlags(m, name)...); err != nil || !b.Succeeded() {
			return err
		}
	}
	return nil
}

func (b direct) compileDoctests(ctx context.Context) ([]byte, error) {
	lib := b.libraries[0]
	argv := []string{"/opt/gate/doctests", "--test", "--crate-type=lib", "--crate-name=" + lib.name, "--edition=" + b.edition, asArgument(lib.root)}
	if b.Job.Tests.Suite.IncludeIgnored {
		argv = append(argv, "--test-args=--include-ignored")
	}
	printed, _, err := b.Exec(ctx, slices.Concat(argv, b.flags, b.extern), b.env)
	return printed, err
}
