package cli

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/cli/folder"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// submissionFlags set a submission's fields. One that is not given leaves its field alone, for a request file or a base
// to fill.
type submissionFlags struct {
	flags *pflag.FlagSet

	toolchain, entry, lane, ref, base        string
	cache, warningsAsErrors, allErrors       bool
	typeCheck, syntaxOnly                    bool
	standard                                 string
	defines                                  []string
	allowUncompiled, labels, authors, remove []string
	protect, owners, hidden                  []string
	framework                                string
	implicitUsings, nullable, unsafe         bool
	timeout                                  time.Duration
	limits                                   api.Limits
}

func bindSubmission(cmd *cobra.Command) *submissionFlags {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	s := &submissionFlags{flags: f}
	f.SortFlags = false
	f.StringVar(&s.toolchain, "toolchain", "", "check only the language of this `TOOLCHAIN`; by default, every language is checked")
	f.StringVar(&s.entry, "entry", "", "the project, solution, module or single-file app to build, as a `PATH` in the submission")
	f.StringVar(&s.lane, "lane", "", "the `LANE`: auto, or full to force the language's own build tool in a single-use sandbox")
	f.BoolVar(&s.warningsAsErrors, "warnings-as-errors", false, "fail on warnings too")
	f.BoolVar(&s.allErrors, "all-errors", false, "go on past declaration errors, where the lane can")
	f.BoolVar(&s.typeCheck, "type-check", false, "python and javascript: run a type checker too")
	f.BoolVar(&s.syntaxOnly, "syntax-only", false, "python, javascript and typescript: check syntax alone")
	f.StringVar(&s.standard, "standard", "", "c and cpp: the language `STANDARD`, such as c17, c++20 or gnu++17")
	f.StringArrayVar(&s.defines, "define", nil, "c and cpp: a macro, as `NAME[=VALUE]`")
	f.StringArrayVar(&s.allowUncompiled, "allow-uncompiled", nil, "a `GLOB` of source files that may stay out of the build")
	f.StringVar(&s.framework, "framework", "", "dotnet: build only this `FRAMEWORK` of each project's, or the nearest compatible one")
	f.BoolVar(&s.implicitUsings, "implicit-usings", true, "dotnet, with no project: --implicit-usings=false turns them off")
	f.BoolVar(&s.nullable, "nullable", true, "dotnet, with no project: --nullable=false turns nullable reference types off")
	f.BoolVar(&s.unsafe, "unsafe", false, "dotnet, with no project: allow unsafe code")
	f.BoolVar(&s.cache, "cache", true, "--cache=false builds afresh")
	f.DurationVar(&s.timeout, "timeout", 0, "the build's time limit, such as 30s")
	f.Int64Var(&s.limits.MemoryMB, "memory-mb", 0, "the build's memory limit")
	f.Float64Var(&s.limits.CPUs, "cpus", 0, "the build's CPU limit")
	f.Int64Var(&s.limits.Pids, "pids", 0, "the build's process limit")
	f.StringArrayVar(&s.authors, "author", nil, "who wrote the files, as `[GLOB=]NAME`; the last that matches counts")
	f.StringVar(&s.ref, "ref", "", "your own id for the build")
	f.StringArrayVar(&s.labels, "label", nil, "your own tag, as `KEY=VALUE`")
	f.StringVar(&s.base, "base", "", "start from the files of the service's build with this `ID`")
	f.StringArrayVar(&s.remove, "delete", nil, "a `PATH` of the base to drop")
	f.StringArrayVar(&s.protect, "protect", nil, "a `GLOB` that no later build on this base may touch")
	f.StringArrayVar(&s.owners, "owner", nil, "the only author who may write some files in later builds, as `GLOB=NAME`")
	f.StringArrayVar(&s.hidden, "hidden-files", nil, "a `GLOB` of files that no answer may show, and no later build may touch")
	cmd.Flags().AddFlagSet(f)
	completeWith(cmd, "lane", string(api.LaneAuto), string(api.LaneFull))
	completeWith(cmd, "toolchain", registry.Toolchains().Names()...)
	return s
}

func (s *submissionFlags) given() (given bool) {
	s.flags.VisitAll(func(f *pflag.Flag) { given = given || f.Changed })
	return given
}

// apply takes the user's globs and paths to start where they were meant to, even if the tree starts further up.
func (s *submissionFlags) apply(to *api.Submission, tree folder.Tree) error {
	to.Toolchain = cmp.Or(s.toolchain, to.Toolchain)
	to.Entry, to.Ref, to.Base = cmp.Or(tree.Path(s.entry), to.Entry), cmp.Or(s.ref, to.Ref), cmp.Or(s.base, to.Base)
	to.Delete, to.Protect = append(to.Delete, each(s.remove, tree.BasePath)...), append(to.Protect, each(s.protect, tree.Glob)...)

	options := &to.Options
	options.Lane = cmp.Or(api.Lane(s.lane), options.Lane)
	options.AllowUncompiled = append(options.AllowUncompiled, each(s.allowUncompiled, tree.Glob)...)
	options.Cache = cmp.Or(s.ifGiven("cache", &s.cache), options.Cache)
	options.WarningsAsErrors = cmp.Or(s.ifGiven("warnings-as-errors", &s.warningsAsErrors), options.WarningsAsErrors)
	options.AllErrors = cmp.Or(s.ifGiven("all-errors", &s.allErrors), options.AllErrors)
	options.TypeCheck = cmp.Or(s.ifGiven("type-check", &s.typeCheck), options.TypeCheck)
	options.SyntaxOnly = cmp.Or(s.ifGiven("syntax-only", &s.syntaxOnly), options.SyntaxOnly)
	options.Standard, options.Defines = cmp.Or(s.standard, options.Standard), append(options.Defines, s.defines...)
	options.Framework = cmp.Or(s.framework, options.Framework)
	options.ImplicitUsings = cmp.Or(s.ifGiven("implicit-usings", &s.implicitUsings), options.ImplicitUsings)
	options.Nullable = cmp.Or(s.ifGiven("nullable", &s.nullable), options.Nullable)
	options.Unsafe = cmp.Or(s.ifGiven("unsafe", &s.unsafe), options.Unsafe)

	if math.IsNaN(s.limits.CPUs) || math.IsInf(s.limits.CPUs, 0) {
		return usagef("--cpus must be a number")
	}
	to.Limits = api.Limits{
		TimeoutMS: cmp.Or(milliseconds(s.timeout), to.Limits.TimeoutMS), MemoryMB: cmp.Or(s.limits.MemoryMB, to.Limits.MemoryMB),
		CPUs: cmp.Or(s.limits.CPUs, to.Limits.CPUs), Pids: cmp.Or(s.limits.Pids, to.Limits.Pids),
	}
	owners := each(s.owners, func(pair string) string {
		if glob, name, ok := strings.Cut(pair, "="); ok {
			return tree.Glob(glob) + "=" + name
		}
		return pair
	})
	return cmp.Or(
		addPairs(&to.Labels, s.labels, "--label %q must be KEY=VALUE"), addPairs(&to.Owners, owners, "--owner %q must be GLOB=NAME"),
		s.applyAuthors(to.Files, tree), hideFiles(each(s.hidden, tree.Glob), to.Files))
}

func each(list []string, change func(string) string) (changed []string) {
	for _, item := range list {
		changed = append(changed, change(item))
	}
	return changed
}

func (s *submissionFlags) ifGiven(name string, value *bool) *bool {
	if s.flags.Changed(name) {
		return value
	}
	return nil
}

// milliseconds rounds up, since a limit of zero would mean the default.
func milliseconds(d time.Duration) int64 { return (d + time.Millisecond - 1).Milliseconds() }

func addPairs(to *map[string]string, pairs []string, complaint string) error {
	for _, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if !ok || key == "" {
			return usagef(complaint, pair)
		}
		if *to == nil {
			*to = map[string]string{}
		}
		(*to)[key] = value
	}
	return nil
}

func (s *submissionFlags) applyAuthors(files []api.File, tree folder.Tree) error {
	for _, author := range s.authors {
		glob, name, ok := strings.Cut(author, "=")
		if glob = tree.Glob(glob); !ok {
			glob, name = "**", author
		}
		matched := false
		for i := range files {
			if ok, _ := doublestar.Match(glob, files[i].Path); ok {
				files[i].Author, matched = name, true
			}
		}
		if !matched && len(files) > 0 {
			return usagef("--author %q matches no file, such as %q", author, files[0].Path)
		}
	}
	return nil
}
