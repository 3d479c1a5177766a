package cli

import (
	"cmp"
	"context"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/folder"
	"github.com/buildgate/buildgate/internal/report"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// submissionFlags set a submission's fields. One that is not given leaves its field alone, for a request file or a base
// to fill.
type submissionFlags struct {
	flags *pflag.FlagSet

	toolchain, entry, lane, ref, base        string
	cache, warningsAsErrors, allErrors       bool
	typeCheck                                bool
	allowUncompiled, labels, authors, remove []string
	protect, owners, hidden                  []string
	timeout                                  time.Duration
	limits                                   api.Limits
}

func bindSubmission(cmd *cobra.Command) *submissionFlags {
	f := pflag.NewFlagSet("", pflag.ContinueOnError)
	s := &submissionFlags{flags: f}
	f.SortFlags = false
	f.StringVar(&s.toolchain, "toolchain", "", "the `TOOLCHAIN` to build with; by default, the one whose sources there are")
	f.StringVar(&s.entry, "entry", "", "the project, solution, module or single-file app to build, as a `PATH` in the submission")
	f.StringVar(&s.lane, "lane", "", "the `LANE`: auto, or full to force the language's own build tool in a single-use sandbox")
	f.BoolVar(&s.warningsAsErrors, "warnings-as-errors", false, "fail on warnings too")
	f.BoolVar(&s.allErrors, "all-errors", false, "go on past declaration errors, where the lane can")
	f.BoolVar(&s.typeCheck, "type-check", false, "for python: run a type checker too")
	f.StringArrayVar(&s.allowUncompiled, "allow-uncompiled", nil, "a `GLOB` of source files that may stay out of the build")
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

// read returns the submission of the named files and folders, and the folder that its paths are relative to.
func (s *submissionFlags) read(
	ctx context.Context, console *console, paths []string, policy buildgate.Policy, except ...fs.FileInfo,
) (api.Submission, string, error) {
	if len(paths) == 0 {
		var submission api.Submission
		return submission, "", s.apply(&submission)
	}
	paths, entry := s.sources(paths)
	tree, err := folder.Read(ctx, paths, s.toolchain, policy, except...)
	if err != nil {
		return api.Submission{}, "", usageError{err}
	}
	return s.fromTree(console, tree, entry)
}

// fromTree is the rest of read, once the files are in hand.
func (s *submissionFlags) fromTree(console *console, tree folder.Tree, entry string) (api.Submission, string, error) {
	const maxNotes = 10
	for _, note := range tree.Skipped[:min(len(tree.Skipped), maxNotes)] {
		console.say("%s", report.Line(note))
	}
	if more := len(tree.Skipped) - maxNotes; more > 0 {
		console.say("%d more are left out", more)
	}
	submission := api.Submission{Entry: entry, Files: slices.Clone(tree.Files)}
	return submission, fromHere(tree.Root), s.apply(&submission)
}

// sources returns the paths to read. A project file that is named alone is the entry, and stands for its folder.
func (s *submissionFlags) sources(paths []string) (read []string, entry string) {
	if len(paths) == 1 && namesProject(paths[0]) && s.base == "" {
		return []string{filepath.Dir(paths[0])}, filepath.Base(paths[0])
	}
	return paths, ""
}

// namesProject reports whether path is a project file, which stands for its folder.
func namesProject(path string) bool {
	info, err := os.Stat(path)
	isProject := func(language toolchain.Language) bool { return language.Profile().IsProject(filepath.Base(path)) }
	return err == nil && !info.IsDir() && slices.ContainsFunc(registry.Languages, isProject)
}

// fromHere shortens an absolute path that is below the working directory.
func fromHere(path string) string {
	here, err := os.Getwd()
	if err != nil {
		return path
	}
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func (s *submissionFlags) apply(to *api.Submission) error {
	to.Toolchain = cmp.Or(s.toolchain, to.Toolchain)
	to.Entry, to.Ref, to.Base = cmp.Or(s.entry, to.Entry), cmp.Or(s.ref, to.Ref), cmp.Or(s.base, to.Base)
	to.Delete, to.Protect = append(to.Delete, s.remove...), append(to.Protect, s.protect...)

	options := &to.Options
	options.Lane = cmp.Or(api.Lane(s.lane), options.Lane)
	options.AllowUncompiled = append(options.AllowUncompiled, s.allowUncompiled...)
	options.Cache = cmp.Or(s.ifGiven("cache", &s.cache), options.Cache)
	options.WarningsAsErrors = cmp.Or(s.ifGiven("warnings-as-errors", &s.warningsAsErrors), options.WarningsAsErrors)
	options.AllErrors = cmp.Or(s.ifGiven("all-errors", &s.allErrors), options.AllErrors)
	options.TypeCheck = cmp.Or(s.ifGiven("type-check", &s.typeCheck), options.TypeCheck)

	if math.IsNaN(s.limits.CPUs) || math.IsInf(s.limits.CPUs, 0) {
		return usagef("--cpus must be a number")
	}
	to.Limits = api.Limits{
		TimeoutMS: cmp.Or(milliseconds(s.timeout), to.Limits.TimeoutMS), MemoryMB: cmp.Or(s.limits.MemoryMB, to.Limits.MemoryMB),
		CPUs: cmp.Or(s.limits.CPUs, to.Limits.CPUs), Pids: cmp.Or(s.limits.Pids, to.Limits.Pids),
	}
	return cmp.Or(
		addPairs(&to.Labels, s.labels, "--label %q must be KEY=VALUE"), addPairs(&to.Owners, s.owners, "--owner %q must be GLOB=NAME"),
		s.applyAuthors(to.Files), hideFiles(s.hidden, to.Files))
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

func (s *submissionFlags) applyAuthors(files []api.File) error {
	for _, author := range s.authors {
		glob, name, ok := strings.Cut(author, "=")
		if !ok {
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
