// Package casefiles reads test cases from pairs of files, NAME.in and NAME.out. It knows nothing of flags or gates.
package casefiles

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/folder"
)

// Set is the case files that were found in one place.
type Set struct {
	pairs []pair // in natural order
	lone  []folder.Found
}

type pair struct {
	name    string
	in, out *folder.Found
}

// Among finds the case files among a program's own files and folders. It passes over output folders and ignored folders,
// but not ignored files, since many a .gitignore lists *.out.
func Among(ctx context.Context, paths []string) (Set, error) {
	set, err := find(ctx, paths, folder.Search{Wanted: isCaseFile})
	set.lone = slices.DeleteFunc(set.lone, func(file folder.Found) bool { return toolsOwn.MatchString(file.Name) })
	return set, err
}

// In finds all the case files in a folder.
func In(ctx context.Context, dir string) (Set, error) {
	return find(ctx, []string{dir}, folder.Search{Wanted: isCaseFile, Everywhere: true})
}

// Paired returns the paths of the files that are one half of a case whose other half is there too.
func Paired(files []api.File) map[string]bool {
	halves := map[string][]string{}
	for _, f := range files {
		if isCaseFile(path.Base(f.Path)) {
			name := strings.TrimSuffix(f.Path, path.Ext(f.Path))
			halves[name] = append(halves[name], f.Path)
		}
	}
	paired := map[string]bool{}
	for _, paths := range halves {
		if len(paths) == 2 {
			paired[paths[0]], paired[paths[1]] = true, true
		}
	}
	return paired
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

func caseName(file folder.Found) string { return strings.TrimSuffix(file.Name, path.Ext(file.Name)) }

// isCaseFile is false for the "._" files that macOS adds to archives and shared drives.
func isCaseFile(name string) bool {
	return (extension(name) == ".in" || extension(name) == ".out") && !strings.HasPrefix(name, "._")
}

func find(ctx context.Context, paths []string, search folder.Search) (Set, error) {
	files, err := folder.Find(ctx, paths, search)
	if err != nil {
		return Set{}, err
	}
	byName := map[string]pair{}
	for _, file := range files {
		p := byName[caseName(file)]
		side := &p.out
		if extension(file.Name) == ".in" {
			side = &p.in
		}
		if *side != nil {
			return Set{}, fmt.Errorf("%s and %s are the same part of one case; remove one", (*side).Name, file.Name)
		}
		p.name, *side = caseName(file), &file
		byName[p.name] = p
	}
	var set Set
	names := slices.Sorted(maps.Keys(byName))
	slices.SortStableFunc(names, collate.New(language.Und, collate.Numeric).CompareString)
	for _, name := range names {
		switch p := byName[name]; {
		case p.in == nil:
			set.lone = append(set.lone, *p.out)
		case p.out == nil:
			set.lone = append(set.lone, *p.in)
		default:
			set.pairs = append(set.pairs, p)
		}
	}
	return set, nil
}

// WithLoneInputs also takes each NAME.in that has no NAME.out for a case, whose answer is empty.
func (s Set) WithLoneInputs() Set {
	with := Set{pairs: slices.Clone(s.pairs)}
	for _, file := range s.lone {
		if extension(file.Name) == ".in" {
			with.pairs = append(with.pairs, pair{name: caseName(file), in: &file})
		} else {
			with.lone = append(with.lone, file)
		}
	}
	natural := collate.New(language.Und, collate.Numeric)
	slices.SortStableFunc(with.pairs, func(a, b pair) int { return natural.CompareString(a.name, b.name) })
	return with
}

// CheckPartners fails for a file that lacks its partner, which would otherwise be a case that is silently not run. A
// file that .gitignore lists, such as coverage.out, may be alone.
func (s Set) CheckPartners() error {
	for _, file := range s.lone {
		switch {
		case file.Ignored:
		case extension(file.Name) == ".in":
			return fmt.Errorf("%s has no %s.out beside it, with the expected output", file.Name, caseName(file))
		default:
			return fmt.Errorf("%s has no %s.in beside it, with the input, which may be empty", file.Name, caseName(file))
		}
	}
	return nil
}

// Files identifies the files of the cases, so that a submission can leave them out under any name.
func (s Set) Files() (files []fs.FileInfo) {
	for _, p := range s.pairs {
		for _, file := range []*folder.Found{p.in, p.out} {
			if file == nil {
				continue
			}
			info, err := os.Stat(file.Path)
			if err == nil { // what cannot be reached cannot be submitted either
				files = append(files, info)
			}
		}
	}
	return files
}

// Read returns the cases in natural order, with 2 before 10. It stops as soon as the policy's limits are passed.
func (s Set) Read(policy buildgate.Policy) ([]api.Case, error) {
	if len(s.pairs) > buildgate.MaxCases {
		return nil, api.Refuse(api.ReasonTooLarge, "tests.cases",
			"there are %d cases, and at most %d fit in one build", len(s.pairs), buildgate.MaxCases).WithLimit(buildgate.MaxCases)
	}
	var cases []api.Case
	texts := NewTexts(policy)
	for _, p := range s.pairs {
		stdin, err := texts.readFound(p.in)
		if err != nil {
			return nil, err
		}
		stdout, err := texts.readFound(p.out)
		if err != nil {
			return nil, err
		}
		cases = append(cases, api.Case{Name: p.name, Stdin: stdin, Expect: api.Expect{Stdout: &stdout}})
	}
	return cases, nil
}
