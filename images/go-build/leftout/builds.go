package main

import (
	"bytes"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"io"
	"iter"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

type source struct {
	path    string
	content []byte
	tree    *ast.File
	syntax  []finding
	// tags are those that its constraint names.
	tags []string
}

// folder has a folder's files by their paths, and the errors of each set of them that has been checked.
type folder struct {
	files   map[string]*source
	checked map[string]map[string][]finding
}

var (
	constraintLine = regexp.MustCompile(`(?m)^//(go:build| ?\+build) .*`)
	word           = regexp.MustCompile(`[\w.]+`)

	systems = strings.Fields("linux windows darwin freebsd openbsd netbsd dragonfly solaris illumos aix android ios js wasip1 plan9 zos hurd nacl")
	chips   = strings.Fields("amd64 arm64 386 arm wasm riscv64 ppc64 ppc64le s390x loong64 mips mipsle mips64 mips64le sparc64")
)

func readFolder(dir string) *folder {
	f := &folder{files: map[string]*source{}, checked: map[string]map[string][]finding{}}
	entries, _ := os.ReadDir(dir) // a file that cannot be read is not reported as checked
	for _, entry := range entries {
		file := &source{path: path.Join(dir, entry.Name())}
		var err error
		if file.content, err = os.ReadFile(file.path); err != nil || path.Ext(file.path) != ".go" {
			continue
		}
		file.tree, file.syntax = parse(file.path, file.content)
		if line := strings.TrimSpace(string(constraintLine.Find(file.content))); constraint.IsGoBuild(line) || constraint.IsPlusBuild(line) {
			file.tags = slices.DeleteFunc(word.FindAllString(line[strings.Index(line, "build")+len("build"):], -1), func(tag string) bool {
				return slices.Contains(systems, tag) || slices.Contains(chips, tag) || tag == "unix"
			})
		}
		f.files[file.path] = file
	}
	return f
}

// maxTags bounds how many of a file's tags are tried both ways.
const maxTags = 6

// buildsWith yields the sets of files that builds with this one have.
func (f *folder) buildsWith(file *source) iter.Seq[[]*source] {
	tags := slices.Compact(slices.Sorted(slices.Values(file.tags)))
	tags = tags[:min(len(tags), maxTags)]
	var others []string // it may count on a tag that only its siblings name
	for _, sibling := range f.files {
		others = append(others, slices.DeleteFunc(slices.Clone(sibling.tags), func(tag string) bool {
			return slices.Contains(tags, tag) || tag == "ignore" || strings.HasPrefix(tag, "go1")
		})...)
	}
	// A file that needs cgo and does not say so is in this build, where the gate cannot check it.
	usesC := slices.ContainsFunc(file.tree.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` })
	return func(yield func([]*source) bool) {
		if usesC && !slices.Contains(tags, "cgo") && f.takes(contextFor(systems[0], chips[0], nil, nil), file) {
			return
		}
		for _, system := range systems {
			for _, chip := range chips {
				for on := range 1 << len(tags) {
					var set, unset []string
					for i, tag := range tags {
						if on>>i&1 == 1 {
							set = append(set, tag)
						} else {
							unset = append(unset, tag)
						}
					}
					context := contextFor(system, chip, set, unset)
					if !f.takes(context, file) {
						continue
					}
					// A generator is started by its own name, whatever is beside it.
					if !yield(f.packageOf(context, file)) || slices.Contains(set, "ignore") && !yield([]*source{file}) ||
						len(others) > 0 && !yield(f.packageOf(contextFor(system, chip, slices.Concat(set, others), unset), file)) {
						return
					}
				}
			}
		}
	}
}

func contextFor(system, chip string, set, unset []string) build.Context {
	context := build.Context{GOOS: system, GOARCH: chip, Compiler: "gc", BuildTags: set, CgoEnabled: !slices.Contains(unset, "cgo")}
	if slices.Contains(set, "gccgo") || slices.Contains(unset, "gc") {
		context.Compiler = "gccgo"
	}
	for _, release := range build.Default.ReleaseTags {
		if slices.Contains(unset, release) {
			break
		}
		context.ReleaseTags = append(context.ReleaseTags, release)
	}
	return context
}

func (f *folder) takes(context build.Context, file *source) bool {
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(file.content)), nil }
	matches, err := context.MatchFile(path.Dir(file.path), path.Base(file.path))
	return matches || err != nil && len(file.syntax) > 0
}

func (f *folder) packageOf(context build.Context, file *source) (files []*source) {
	for _, p := range slices.Sorted(maps.Keys(f.files)) {
		sibling := f.files[p]
		isForTests := strings.HasSuffix(p, "_test.go") && !strings.HasSuffix(file.path, "_test.go")
		if sibling == file || sibling.tree.Name.Name == file.tree.Name.Name && !isForTests && f.takes(context, sibling) {
			files = append(files, sibling)
		}
	}
	return files
}
