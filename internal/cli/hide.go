package cli

import (
	"path"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// A glob that hides nothing is an error in both functions, since a slip in it would show what was meant to be secret.

func hideFiles(globs []string, files []api.File) error {
	for _, glob := range globs {
		matched := false
		for i := range files {
			if covers(glob, files[i].Path) {
				files[i].Hidden, matched = true, true
			}
		}
		switch {
		case len(files) == 0:
			return usagef("--hidden-files %q matches no file, since none is sent", glob)
		case !matched:
			return usagef("--hidden-files %q matches no file, such as %q", glob, files[0].Path)
		}
	}
	return nil
}

// hideCases takes a glob for the name of a case, or for that of either of its files. There is at least one case.
func hideCases(globs []string, cases []api.Case) error {
	for _, glob := range globs {
		matched := false
		for i, c := range cases {
			if covers(glob, c.Name, c.Name+".in", c.Name+".out") {
				cases[i].Hidden, matched = true, true
			}
		}
		if !matched {
			return usagef("--hidden-cases %q matches no case, such as %q", glob, cases[0].Name)
		}
	}
	return nil
}

// covers reports whether a glob matches any of the names, or a folder above one.
func covers(glob string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		// A request's paths are not checked yet, and Covers needs a relative one.
		return buildgate.Covers([]string{path.Clean(glob)}, path.Join(".", path.Clean("/"+name)))
	})
}
