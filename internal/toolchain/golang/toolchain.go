// Package golang is the Go toolchain. It calls the go command itself, with no cgo, no generator and no network, so a Go
// submission has no build logic.
package golang

import (
	"path"
	"regexp"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

const (
	// name is also the code of every diagnostic, since the compiler gives none.
	name = "go"
	// Version is the one that the image's Dockerfile pins.
	Version = "1.26.8"
)

const (
	cgoHint = "The gate has no cgo. Do without C."
	// howToInclude lists what makes the go command pass over a file.
	howToInclude = "The go command leaves out a file whose build constraint nothing satisfies, one that imports \"C\", " +
		"one outside every module, and a name that starts with _ or a dot. Change that"
)

// basics names no syntax errors. The compiler stops after a package's, so no others follow from them.
var basics = kit.Basics{
	ID: name, Title: "Go", Own: []string{".go"}, OnlyUTF8: true,
	LineEnd: kit.LineFeed, Renumbering: regexp.MustCompile(`(?m)^//line |/\*line `), CutOff: regexp.MustCompile(`(unexpected|found) '?EOF`),
	Facts: toolchain.Profile{
		Summary: "Go (.go), with the standard library and testify: with no go.mod the module is named " + suppliedModule + ".",
		Text:    sourceText, Skips: skipWords, Equality: equalityWords,
		IsProject: func(name string) bool { return name == modFile },
		Sample:    toolchain.Sample{Path: "a.go", Good: "package a", Broken: `package a; var n int = ""`, Code: name},
	},
}

// Language is Go's line of the registry. A source with no code is an error of the compiler's, and so needs no warning.
var Language = toolchain.Language{Toolchain: language{basics}, Tooling: toolchain.Tooling{
	Image: toolchain.Image{Folder: "go-build", Environment: kit.Environment, Bases: []toolchain.Base{toolchain.GoBase, {
		Argument: "GO_PACKAGES_IMAGE", Setting: "go-packages-image", Made: true, Otherwise: toolchain.GoBase.Setting,
		Usage: "an image with Go 1.26, and testify in /opt/packages; by default, one that is made from the official image",
	}}},
	Packages: ecosystem,
	Open:     kit.Compiler{Version: Version, Compile: compile, LacksCode: func(_, _ string) bool { return false }}.Open,
}}

type language struct{ kit.Basics }

// Inspect implements toolchain.Toolchain.
func (language) Inspect(job *buildgate.Job) (buildgate.Inspection, *api.Refusal) {
	_, refusal := findModule(job)
	sources, _ := sourcesOf(job)
	seen := kit.Inspection(sources, kit.Paths(job, func(f buildgate.File) bool { return path.Base(f.Path) == modFile }))
	seen.Variables = append(seen.Variables, memoryVariable)
	return seen, refusal
}
