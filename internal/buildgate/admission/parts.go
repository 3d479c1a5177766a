package admission

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/workspace"
)

func (d *draft) choice() buildgate.Choice {
	sub := d.sub
	c := buildgate.Choice{Name: cmp.Or(sub.Toolchain, d.from.Toolchain), StartsProgram: sub.Run != nil || sub.Tests != nil && sub.Tests.Suite == nil}
	if c.Name != "" {
		return c
	}
	clean := func(to *[]string, raw string) {
		p, err := workspace.CleanPath(strings.TrimRight(raw, `/\`))
		if err != nil { // it is refused later, in the toolchain's words
			p = raw
		}
		if p != "" {
			*to = append(*to, p)
		}
	}
	for _, f := range sub.Files {
		clean(&c.Paths, f.Path)
		if f.Hidden && sub.Tests != nil && sub.Tests.Suite != nil {
			clean(&c.HiddenTests, f.Path)
		}
	}
	clean(&c.Entries, cmp.Or(cmp.Or(sub.Run, &api.Run{}).Entry, cmp.Or(sub.Tests, &api.Tests{}).Entry, sub.Entry))
	return c
}

// addParts gives the job a part for each other language, and returns what all of its toolchains see together. A part
// that cannot be built is no reason to refuse the rest, and is named as not checked.
func (d *draft) addParts(seen buildgate.Inspection) buildgate.Inspection {
	job := d.job
	if !job.EveryLanguage {
		return seen
	}
	paths := slices.DeleteFunc(job.Paths(), func(p string) bool { return buildgate.Compiles(d.toolchain, p) })
	wanted := slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return buildgate.Covers(job.Options.AllowUncompiled, p) })
	for _, other := range d.Toolchains.Present(wanted) {
		part := buildgate.Part{Toolchain: other.Name(), Stray: d.isStray(other)}
		part.Paths = slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return !buildgate.Compiles(other, p) })
		its, refusal := other.Inspect(job.PartJob(part))
		if !slices.ContainsFunc(part.Paths, func(p string) bool { return !buildgate.IsTestData(p) }) {
			part.Skipped = "it is in another language, among the tests' data"
		} else if refusal = cmp.Or(refusal, d.checkLogic(its, d.grant)); refusal != nil {
			part.Skipped = "the toolchain " + other.Name() + " cannot build it"
			if !job.HasHiddenFiles() {
				part.Skipped += ": " + refusal.Detail
			}
		} else {
			part.Sources, part.Depth, part.NoPackages, seen = its.Sources, its.Depth, its.NoPackages, join(seen, its)
		}
		job.Parts = append(job.Parts, part)
	}
	return seen
}

// isStray reports a language that is no project of its own. A manifest beside the main one's is for work on that
// project, as a Makefile often is, and so is one among its documentation or its examples.
func (d *draft) isStray(other buildgate.Toolchain) bool {
	paths, mains := d.job.Paths(), map[string]bool{}
	for _, p := range paths {
		if d.toolchain.IsManifest(p) {
			mains[path.Dir(p)] = true
		}
	}
	return !slices.ContainsFunc(paths, func(p string) bool { return other.IsManifest(p) && !mains[path.Dir(p)] && !buildgate.IsTooling(p) })
}

func join(seen, part buildgate.Inspection) buildgate.Inspection {
	seen.Logic, seen.Settings = slices.Concat(seen.Logic, part.Logic), slices.Concat(seen.Settings, part.Settings)
	seen.Options, seen.Fast = slices.Concat(seen.Options, part.Options), seen.Fast && part.Fast
	return seen
}

// inspectBase returns what the toolchains saw in the base.
func (d *draft) inspectBase() buildgate.Inspection {
	seen, _ := d.toolchain.Inspect(d.from) // it was admitted
	for _, part := range d.from.CheckedParts() {
		if other, refusal := d.Toolchains.Named(part.Toolchain); refusal == nil {
			its, _ := other.Inspect(d.from.PartJob(part))
			seen = join(seen, its)
		}
	}
	return d.withCommand(d.from, seen)
}

// markInert marks the files whose content no toolchain of this job, or of a round on it, needs for admission.
func (d *draft) markInert() {
	job, readers := d.job, buildgate.Toolchains{d.toolchain}
	if job.EveryLanguage {
		paths := job.Paths()
		for _, other := range d.Toolchains {
			if slices.ContainsFunc(paths, func(p string) bool { return buildgate.IsSource(other, p) || other.IsManifest(p) }) {
				readers = append(readers, other)
			}
		}
	}
	for i, f := range job.Files {
		job.Files[i].Inert = f.Inert || !slices.ContainsFunc(readers, func(reader buildgate.Toolchain) bool { return !reader.IsInert(f) })
	}
}

// isBuilt reports a file that one of the job's toolchains compiles.
func (d *draft) isBuilt(p string) bool {
	return buildgate.Compiles(d.toolchain, p) || inParts(d.job, p) || inParts(d.from, p)
}

func inParts(job *buildgate.Job, p string) bool {
	return slices.ContainsFunc(job.Parts, func(part buildgate.Part) bool { return part.Has(p) })
}
