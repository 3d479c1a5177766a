package judge

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// likelyMistakes warns about valid input that was probably not meant, such as a glob that matches no file.
func likelyMistakes(job *buildgate.Job, built buildgate.Compilation) []api.Diagnostic {
	list := idleGlobs(job)
	for _, p := range built.SwitchedOff {
		list = append(list, buildgate.GateWarning(api.CodeSwitchedOff, p, "All the code in this file is switched off by #if, so none of it was checked."))
	}
	for _, p := range built.Blank {
		warning := buildgate.GateWarning(api.CodeNoCode, p, "This source file has no code in it.")
		warning.Hint = "Send the whole file, or delete it."
		list = append(list, warning)
	}
	for _, p := range unchecked(job, built) {
		warning := buildgate.GateWarning(api.CodePassedOver, p, "This file looks like source, but the gate did not check it: "+
			"it is a script, in another language, or in a build's output folder.")
		if _, isOther := slices.BinarySearch(job.OtherSources, p); isOther {
			warning.Message = fmt.Sprintf("This file was not checked: it is in another language than the toolchain %s builds.", job.Toolchain)
		}
		for _, part := range job.Parts {
			if part.Has(p) && part.Skipped != "" {
				warning.Message = "This file was not checked: " + part.Skipped + "."
			}
		}
		warning.Hint = "Leave it out, or list it in options.allow_uncompiled."
		list = append(list, warning)
	}
	return list
}

// unchecked lists the files that look like source and that the toolchain never checks, unless the caller has allowed that.
func unchecked(job *buildgate.Job, built buildgate.Compilation) []string {
	paths := slices.Concat(built.PassedOver, job.OtherSources)
	for _, part := range job.Parts {
		if part.Skipped != "" {
			paths = append(paths, part.Paths...)
		}
	}
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	return slices.DeleteFunc(paths, func(p string) bool { return buildgate.Covers(job.Options.AllowUncompiled, p) })
}

// idleGlobs warns of each glob in protect or owners that matches no file.
func idleGlobs(job *buildgate.Job) (list []api.Diagnostic) {
	check := func(field, glob string) {
		if slices.ContainsFunc(job.Files, func(f buildgate.File) bool { return buildgate.Protects([]string{glob}, f.Path) }) {
			return
		}
		message := fmt.Sprintf("The glob %q in %s matches no file. The nearest path is %q.", glob, field, nearestPath(job.Files, glob))
		list = append(list, buildgate.GateWarning(api.CodeIdleGlob, "", message))
	}
	for _, glob := range job.Protect {
		check("protect", glob)
	}
	for _, owner := range job.Owners {
		check("owners", owner.Glob)
	}
	return list
}

// nearestPath returns the path that has the name, of a file or a folder, most like the last name in the glob.
func nearestPath(files []buildgate.File, glob string) string {
	const longest = 64 // of a name that is compared
	wanted := path.Base(strings.TrimRight(strings.ToLower(glob), "*/"))
	wanted = diagnostics.Clip(strings.ReplaceAll(wanted, "*", ""), longest)
	best, least, seen := "", 0, map[string]bool{}
	for _, f := range files {
		for name := range strings.SplitSeq(strings.ToLower(f.Path), "/") {
			if seen[name] {
				continue
			}
			seen[name] = true
			distance := levenshtein.ComputeDistance(wanted, diagnostics.Clip(name, longest))
			if best == "" || distance < least {
				best, least = f.Path, distance
			}
		}
	}
	return best
}
