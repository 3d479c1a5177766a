package golang

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// build is one job on its way through the go command.
type build struct {
	*kit.Build
	module    *module
	manifest  *modfile.File
	diagnoser *diagnoser
	packages  []listed
	// cutShort says that the compiler stopped at each package's tenth error.
	cutShort bool
}

// compile compiles every package with its tests, and then links the programs.
func compile(ctx context.Context, on *kit.Build) error {
	m, refusal := findModule(on.Job)
	if refusal != nil {
		return refusal // it was admitted, so this is the gate's fault
	}
	b := &build{Build: on, module: m, diagnoser: &diagnoser{module: m, lines: map[string][]string{}}}
	b.Sources, b.PassedOver = sourcesOf(b.Job)
	b.HowToInclude, b.Files, b.Prelude, b.Shell = howToInclude, m.files, withCache, b.shell()
	defer b.dropLastWords()
	b.manifest, b.Diagnostics = b.module.readManifest()
	if b.manifest != nil {
		b.Diagnostics = b.module.tooNew(b.manifest)
		b.Unavailable = len(b.Diagnostics) > 0
	}
	if len(b.Diagnostics) > 0 {
		b.Exit = new(1)
		return nil
	}
	b.useStock()
	if err := b.list(ctx); err != nil {
		return err
	}
	if err := b.checkLeftOut(ctx); err != nil || !b.Passes() {
		return err
	}
	return b.link(ctx)
}

// list has `go list` compile the packages, since it reports on each in JSON, and goes on after an error.
func (b *build) list(ctx context.Context) error {
	list := []string{"list", "-e", "-export", "-test", "-deps", "-json=" + listedFields}
	printed, whole, err := b.runGo(ctx, append(list, "-gcflags=-e", "./...")...)
	if err == nil && !whole && b.Succeeded() { // without -e, the compiler stops at a package's tenth error
		b.cutShort = true
		printed, _, err = b.runGo(ctx, append(list, "./...")...)
	}
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(bytes.NewReader(printed)); ; {
		var p listed
		if decoder.Decode(&p) != nil { // the end, or where it was cut off
			break
		}
		b.packages = append(b.packages, p)
		if p.Export != "" {
			b.Compiled = append(b.Compiled, p.sources()...)
		}
	}
	hasError, isExcused := false, b.isWholeWithTests()
	for _, p := range b.packages {
		if p.Error != nil && !isExcused {
			hasError = true
			b.notePackageError(p)
		}
	}
	b.noteReached()
	switch {
	case b.Succeeded() && hasError:
		b.Exit = new(1) // as `go build` would have exited
	case !b.Succeeded() && b.Exit != nil && b.Limit == "":
		b.noteModuleError()
	}
	return nil
}

// isWholeWithTests reports a suite that `go test` would run, although a package needs something of its own test files.
// No code may count on a hidden one.
func (b *build) isWholeWithTests() bool {
	return b.Job.RunsSuite() && !b.Job.HasHiddenFiles() && !slices.ContainsFunc(b.packages, func(p listed) bool {
		isWithTests := func(variant listed) bool {
			return variant.ImportPath == p.ImportPath+" ["+p.ImportPath+".test]" && variant.Export != ""
		}
		return p.Export == "" && (p.Error != nil || !p.Standard) && !slices.ContainsFunc(b.packages, isWithTests)
	})
}

// mainPackages returns the packages that become programs.
func (b *build) mainPackages() []listed {
	return slices.DeleteFunc(slices.Clone(b.packages), func(p listed) bool {
		return p.Name != "main" || p.DepOnly || p.ForTest != "" || len(p.sources()) == 0
	})
}
