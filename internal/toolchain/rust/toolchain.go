// Package rust is the Rust toolchain. It calls rustc itself for lone files and plain packages, and has Cargo build all else.
package rust

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// Language is the registry's line.
var Language = toolchain.Language{
	Toolchain: language{basics},
	Tooling: toolchain.Tooling{
		Image: toolchain.Image{Folder: "rust-build", Environment: kit.Environment, Bases: []toolchain.Base{toolchain.GoBase, {
			Argument: "RUST_IMAGE", Setting: "rust-image", Made: true,
			Usage: "an image with Rust 1.96, a linker, and crates in /opt/packages; by default, one that is made from the official image",
		}}},
		Packages: ecosystem,
		Open:     kit.Compiler{Version: "1.96.0", Compile: compile}.Open,
	},
}

var basics = kit.Basics{
	ID: "rust", Title: "Rust", Own: []string{".rs"}, LineEnd: kit.LineFeed,
	Syntax: regexp.MustCompile(`^rust: (expected |unexpected |unknown start|mismatched closing|this file contains an unclosed|couldn't read)|^E07(58|6[2-6]): `),
	CutOff: regexp.MustCompile(`^rust: this file contains an unclosed delimiter|^E07(58|65): `),
	Facts: toolchain.Profile{
		Summary: "Rust (.rs), with rand 0.8, itertools, regex, serde and serde_json: with no Cargo.toml the edition is 2021, and a library is named " + suppliedName + ".",
		Text:    sourceText, Skips: skipWords, Equality: equalityWords,
		OutputFolders: []string{"target"},
		IsProject:     func(name string) bool { return name == manifestFile },
		Sample:        toolchain.Sample{Path: "a.rs", Good: "pub const N: i32 = 1;\n", Broken: `pub const N: i32 = "";`, Code: "E0308"},
	},
}

type language struct{ kit.Basics }

// shadowsMacro matches a file that gives the name of an assertion to a macro of its own, which tests would then use.
var shadowsMacro = regexp.MustCompile(`(?:macro_rules\s*!|\bas|\*/)\s*(?:r#)?(?:(?:debug_)?assert(?:_eq|_ne)?|panic|matches|test)\s*[({\[;,}]`)

// IsInert implements buildgate.Toolchain.
func (language) IsInert(f buildgate.File) bool {
	return path.Base(f.Path) != manifestFile && !shadowsMacro.Match(f.Content)
}

// Inspect implements toolchain.Toolchain.
func (l language) Inspect(job *buildgate.Job) (buildgate.Inspection, *api.Refusal) {
	p, refusal := planOf(job)
	seen := kit.Inspection(l.Sources(job), kit.Paths(job, func(f buildgate.File) bool {
		return slices.Contains([]string{manifestFile, lockFile, checksumFile}, path.Base(f.Path)) || job.RunsSuite() && shadowsMacro.Match(f.Content)
	}))
	if refusal == nil && p.mayUseCargo() { // other people's crates have build scripts too
		seen.Fast, seen.Logic = false, logicOf(job, p.manifests)
		seen.Settings = append(seen.Settings, vendoredFiles(job)...)
	}
	seen.Variables = append(seen.Variables, "RUST_BACKTRACE", "RUSTC_BOOTSTRAP")
	return seen, refusal
}

var (
	panicked = regexp.MustCompile(`thread '.*' (?:\(\d+\) )?panicked at (.+):(\d{1,9}):\d+:\n`)
	frame    = regexp.MustCompile(`(?m)^ +\d+: (?P<function>.+)\n +at (?P<path>.+?):(?P<line>\d{1,9}):\d+$`)
	panicEnd = regexp.MustCompile(`\n(stack backtrace:|note: run with)`)
)

const panicPlace = "the code that panicked"

// ReadCrash implements toolchain.Toolchain. A backtrace names files from the folder in which the program was started.
func (language) ReadCrash(stderr, _ string) (buildgate.Crash, bool) {
	start := kit.LastMatch(panicked, stderr)
	if start == nil {
		return buildgate.Crash{}, false
	}
	report := stderr[start[1]:]
	crash := buildgate.Crash{Start: start[0], What: strings.TrimSpace(panicEnd.Split(report, 2)[0]), Frames: kit.Frames(report, ".", frame)}
	// The backtrace lacks a function that was inlined.
	m := panicked.FindStringSubmatch(stderr[start[0]:])
	line, _ := strconv.Atoi(m[2])
	if len(crash.Frames) == 0 || !path.IsAbs(m[1]) && !slices.ContainsFunc(crash.Frames, func(f api.Related) bool { return f.Line == line }) {
		crash.Frames = slices.Insert(crash.Frames, 0, api.Related{Path: m[1], Line: line, Message: panicPlace})
	}
	for i := range crash.Frames {
		crash.Frames[i].Path = path.Clean(crash.Frames[i].Path)
	}
	return crash, true
}
