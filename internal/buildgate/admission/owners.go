package admission

import (
	"cmp"
	"maps"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// mergeOwners holds a round to its base's owners, and adds the submission's. Those come last, so they displace none.
func (d *draft) mergeOwners() *api.Refusal {
	given, refusal := readOwners(d.sub.Owners)
	if refusal != nil {
		return refusal
	}
	if refusal := cmp.Or(d.checkOwnedFiles(), d.checkOwnersKept(given)); refusal != nil {
		return refusal
	}
	job, inherited := d.job, d.from.Owners
	job.Owners = slices.Concat(inherited, slices.DeleteFunc(given, func(o buildgate.Owner) bool { return slices.Contains(inherited, o) }))
	if len(job.Owners) > maxGlobs {
		return tooManyOwners()
	}
	for i, f := range job.Files {
		if f.Author == "" {
			job.Files[i].Author = buildgate.OwnerOf(job.Owners, f.Path)
		}
	}
	return nil
}

// readOwners returns them with the longest glob first.
func readOwners(given map[string]string) ([]buildgate.Owner, *api.Refusal) {
	if len(given) > maxGlobs {
		return nil, tooManyOwners()
	}
	byGlob := map[string]string{}
	for _, raw := range slices.Sorted(maps.Keys(given)) {
		glob, refusal := cleanGlob("owners", raw)
		switch author := given[raw]; {
		case refusal != nil:
			return nil, refusal
		case author == "" || len(author) > buildgate.MaxIDBytes:
			return nil, api.Refuse(api.ReasonInvalidRequest, "owners", "the owner of %q needs a name of 1 to %d bytes", glob, buildgate.MaxIDBytes)
		case cmp.Or(byGlob[glob], author) != author:
			return nil, api.Refuse(api.ReasonInvalidRequest, "owners", "%q is given twice, with different owners", glob)
		}
		byGlob[glob] = given[raw]
	}
	var owners []buildgate.Owner
	for glob, author := range byGlob {
		owners = append(owners, buildgate.Owner{Glob: glob, Author: author})
	}
	slices.SortFunc(owners, func(a, b buildgate.Owner) int { return cmp.Or(len(b.Glob)-len(a.Glob), cmp.Compare(a.Glob, b.Glob)) })
	return owners, nil
}

func tooManyOwners() *api.Refusal {
	return api.Refuse(api.ReasonTooLarge, "owners", "owners has more than %d globs", maxGlobs).WithLimit(maxGlobs)
}

// checkOwnedFiles refuses a round that deletes an owned file, or writes one in another name. It may send one again as it is.
func (d *draft) checkOwnedFiles() *api.Refusal {
	owners := d.from.Owners
	for _, old := range d.from.Files {
		if _, stays := d.job.File(old.Path); !stays && buildgate.OwnerOf(owners, old.Path) != "" {
			return api.Refuse(api.ReasonProtectedBoundary, "delete", "%q has an owner, so it cannot be deleted", old.Path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(d.namedAuthors)) {
		now, _ := d.job.File(path)
		old, _ := d.from.File(path)
		if owner := buildgate.OwnerOf(owners, path); owner != "" && d.namedAuthors[path] != owner && !sameFile(now, old) {
			return api.Refuse(api.ReasonProtectedBoundary, "files", "%q belongs to %q, so only that author can write it; a round that changes it must name its author", path, owner)
		}
	}
	return nil
}

// checkOwnedCompiled refuses a round that lets an owned file stay out of the build, which is as good as deleting it.
func (d *draft) checkOwnedCompiled() *api.Refusal {
	before, now := d.from.Options.AllowUncompiled, d.job.Options.AllowUncompiled
	for _, f := range d.from.Files {
		if buildgate.Covers(now, f.Path) && !buildgate.Covers(before, f.Path) && buildgate.OwnerOf(d.from.Owners, f.Path) != "" {
			return api.Refuse(api.ReasonProtectedBoundary, "options.allow_uncompiled", "%q has an owner, so it must be compiled", f.Path)
		}
	}
	return nil
}

func sameFile(a, b buildgate.File) bool {
	return a.Digest == b.Digest && a.Author == b.Author && a.Hidden == b.Hidden
}

// checkOwnersKept refuses owners that would take a glob or a file from an inherited one.
func (d *draft) checkOwnersKept(given []buildgate.Owner) *api.Refusal {
	var paths []string
	for _, owner := range given {
		paths = append(paths, owner.Glob)
	}
	for _, f := range d.job.Files {
		paths = append(paths, f.Path)
	}
	for _, path := range paths {
		taker := buildgate.FirstOwner(given, path)
		if taker.Author == "" || slices.Contains(d.from.Owners, taker) { // one that is only sent again takes nothing
			continue
		}
		if owner := buildgate.OwnerOf(d.from.Owners, path); owner != "" && owner != taker.Author {
			return api.Refuse(api.ReasonProtectedBoundary, "owners", "%q belongs to %q, and a round cannot change that",
				diagnostics.Clip(path, 200), owner)
		}
	}
	return nil
}
