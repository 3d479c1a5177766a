package golang

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// build is one job on its way through the go command.
type build struct {
	toolchain.Built
	job       *buildgate.Job
	module    *module
	manifest  *modfile.File
	diagnoser *diagnoser
	sandbox   toolchain.Sandbox
	// loaded says that the sandbox has the files and the cache.
	loaded   bool
	packages []listed
}

// compile compiles every package with its tests, and then links the programs.
func (b *build) compile(ctx context.Context) error {
	b.manifest, b.Diagnostics = b.module.readManifest()
	if b.manifest != nil {
		b.Diagnostics = b.module.tooNew(b.manifest)
		b.Unavailable = len(b.Diagnostics) > 0
	}
	if len(b.Diagnostics) > 0 {
		b.Exit = new(1)
		return nil
	}
	if err := b.sandbox.Fill(b.module.files); err != nil {
		return err
	}
	if err := b.list(ctx); err != nil {
		return err
	}
	if buildgate.BuildFailure(b.job, b.Compilation) != "" {
		return nil
	}
	return b.link(ctx)
}

// list has `go list` compile the packages, since it reports on each in JSON, and goes on after an error.
func (b *build) list(ctx context.Context) error {
	list := []string{"list", "-e", "-export", "-test", "-deps", "-json=" + listedFields}
	printed, whole, err := b.runGo(ctx, append(list, "-gcflags=-e", "./...")...)
	if err == nil && !whole && b.Succeeded() { // without -e, the compiler stops at a package's tenth error
		printed, _, err = b.runGo(ctx, append(list, "./...")...)
	}
	if err != nil {
		return err
	}
	b.packages = decodeAll[listed](printed)
	for _, p := range b.packages {
		if p.Export != "" {
			b.Compiled = append(b.Compiled, p.sources()...)
		}
		if p.Error != nil {
			b.notePackageError(p)
		}
	}
	switch {
	case b.Succeeded() && len(b.Diagnostics) > 0:
		b.Exit = new(1) // as `go build` would have exited
	case !b.Succeeded() && b.Exit != nil && b.Limit == "":
		b.noteModuleError()
	}
	return nil
}

func (b *build) notePackageError(p listed) {
	if p.Standard && p.Dir != "" {
		return // the compiler was killed or ran out of room, and the ending says so
	}
	said := p.Error.Err
	if p.Error.Pos != "" {
		said = p.Error.Pos + ": " + strings.ReplaceAll(said, "\n", "\n\t")
	}
	found := b.diagnoser.read(said, p)
	if p.Dir == "" && len(found) > 0 { // no folder has it
		found[0].Hint = b.missingPackageHint(p.ImportPath)
		if found[0].Hint == offlineHint {
			found[0].Origin, b.Unavailable = api.OriginBuild, true
		}
	}
	b.Diagnostics = append(b.Diagnostics, found...)
}

// missingPackageHint tells another module's package, which starts with a host's name, from a mistake in the code.
func (b *build) missingPackageHint(importPath string) string {
	own := b.manifest.Module.Mod.Path
	host, _, _ := strings.Cut(importPath, "/")
	if strings.Contains(strings.Trim(host, "."), ".") && !strings.HasPrefix(importPath+"/", own+"/") {
		return offlineHint
	}
	hint := fmt.Sprintf("A package of this module is imported as %q.", own+"/FOLDER")
	if b.module.supplied {
		hint += " To give the module another name, submit a go.mod."
	}
	return hint
}

// noteModuleError explains a go command that failed before it came to any package.
func (b *build) noteModuleError() {
	b.Diagnostics = b.module.unsupplied(b.manifest)
	b.Unavailable = len(b.Diagnostics) > 0
	if !b.Unavailable && !b.module.supplied && b.LastWords != "" {
		b.Diagnostics = []api.Diagnostic{b.module.manifestError(0, strings.TrimSpace(b.LastWords))}
	}
}

// mainPackages returns the packages that become programs.
func (b *build) mainPackages() []listed {
	return slices.DeleteFunc(slices.Clone(b.packages), func(p listed) bool {
		return p.Name != "main" || p.DepOnly || p.ForTest != "" || len(p.sources()) == 0
	})
}
