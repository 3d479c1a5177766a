package kit

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/run"
)

// InEntry keeps the paths that the entry of the job's run or tests names, itself or by a folder. With none, it keeps all.
func InEntry(job *buildgate.Job, paths []string) []string {
	entry := job.Launch().Entry
	return slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return entry != "" && !strings.HasPrefix(p+"/", entry+"/") })
}

// Choose returns the one of the candidates that the job starts, or else notes why there is none and returns "". While
// several are left, each preference in turn keeps those that it holds for, if there are any. None prevails over a guarded
// file that is a program, since that may hold the checks, and a round can add a file of any name.
func (b *Build) Choose(candidates []string, noneIs string, isProgram func(path string) bool, preferences ...func(path string) bool) string {
	left := InEntry(b.Job, candidates)
	guarded := slices.DeleteFunc(slices.Clone(left), func(p string) bool { return !b.Job.Guards(p) || !isProgram(p) })
	isEntry := func(p string) bool { return p == b.Job.Entry }
	for _, prefer := range append([]func(string) bool{isEntry}, preferences...) {
		if kept := slices.DeleteFunc(slices.Clone(left), func(p string) bool { return !prefer(p) }); len(kept) > 0 {
			left = kept
		}
	}
	if len(left) == 1 && !isEntry(left[0]) && !b.Job.Guards(left[0]) {
		left = append(left, guarded...)
	}
	switch {
	case len(left) == 1:
		return left[0]
	case len(candidates) == 0:
		b.NoProgram = noneIs
	case len(left) == 0:
		left = candidates
		fallthrough
	default:
		b.NoProgram = "set the entry of run or tests to one of " + diagnostics.Clip(strings.Join(left, ", "), 500)
	}
	return ""
}

// Any holds for every file.
func Any(string) bool { return true }

// IsHidden reports whether the job's file at that path is hidden.
func (b *Build) IsHidden(p string) bool {
	f, _ := b.Job.File(p)
	return f.Hidden
}

// Named is a preference for the files that have one of these stems, in any letter case.
func Named(stems ...string) func(string) bool {
	return func(p string) bool { return slices.Contains(stems, strings.ToLower(Stem(p))) }
}

// AtTop is a preference for the files that are in no folder.
func AtTop(p string) bool { return !strings.Contains(p, "/") }

// Holding is a preference for the files in which the pattern occurs.
func Holding(job *buildgate.Job, pattern *regexp.Regexp) func(string) bool {
	return func(p string) bool {
		f, _ := job.File(p)
		return pattern.Match(f.Content)
	}
}

// StackMB is the size of the stack of a program that gets at most that much unless it asks.
func (b *Build) StackMB(most int64) int64 {
	launch := b.Job.Launch()
	launch.MemoryMB = b.Job.ProgramMemoryMB()
	return run.StackMB(launch, most)
}

// Frames returns those of a stack trace that are below root, if there is one. The pattern has groups named path, line and function.
func Frames(trace, root string, pattern *regexp.Regexp) []api.Related {
	var frames []api.Related
	for _, m := range pattern.FindAllStringSubmatch(trace, -1) {
		group := func(name string) string { return m[pattern.SubexpIndex(name)] }
		if p, below := strings.CutPrefix(group("path"), root+"/"); below || root == "" {
			line, _ := strconv.Atoi(group("line"))
			frames = append(frames, api.Related{Path: p, Line: line, Message: cmp.Or(group("function"), "the file's top level")})
		}
	}
	return frames
}

// LastMatch returns where the pattern's last match starts and ends, or nil. A program may have logged other crashes
// before the one that ended it.
func LastMatch(pattern *regexp.Regexp, stderr string) []int {
	all := pattern.FindAllStringIndex(stderr, -1)
	if len(all) == 0 {
		return nil
	}
	return all[len(all)-1]
}
