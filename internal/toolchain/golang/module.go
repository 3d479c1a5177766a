package golang

import (
	"errors"
	"fmt"
	"go/version"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

const (
	modFile = "go.mod"
	// suppliedModule is the name of the module that the gate supplies when a submission has none.
	suppliedModule = "submission"
)

// module is what gets built.
type module struct {
	// dir holds its go.mod, which the gate has supplied if supplied is set.
	dir      string
	supplied bool
	// files go to the sandbox.
	files []buildgate.File
}

// findModule takes the entry's module, or else the shallowest one, or else supplies one.
func findModule(job *buildgate.Job) (*module, *api.Refusal) {
	m := &module{files: slices.Clone(job.Files)}
	for i, f := range job.Files {
		if path.Base(f.Path) == modFile {
			m.files[i].Content = []byte(text.String(f.Content)) // the go command does not read a byte order mark
		} else if strings.HasPrefix(strings.ToLower(f.Path)+"/", modFile+"/") {
			return nil, api.Refuse(api.ReasonInvalidPath, "files", "%q is in the way of %s", f.Path, modFile)
		}
	}
	manifest, refusal := kit.Manifest(job, modFile)
	if job.Entry != "" && job.Entry != manifest {
		return nil, api.Refuse(api.ReasonInvalidRequest, "entry", "entry %q is not a %s among the files", job.Entry, modFile)
	}
	if m.dir, m.supplied = path.Dir(manifest), manifest == ""; m.supplied {
		content := fmt.Appendf(nil, "module %s\n\ngo %s\n", suppliedModule, Version[:strings.LastIndex(Version, ".")])
		m.files = append(m.files, buildgate.NewFile(modFile, content))
	}
	return m, refusal
}

func (m *module) manifestPath() string { return path.Join(m.dir, modFile) }

func (m *module) content(p string) ([]byte, bool) {
	i := slices.IndexFunc(m.files, func(f buildgate.File) bool { return f.Path == p })
	if i < 0 {
		return nil, false
	}
	return m.files[i].Content, true
}

func (m *module) isVendored() bool {
	_, ok := m.content(path.Join(m.dir, "vendor/modules.txt"))
	return ok
}

// readManifest returns the module's go.mod, or else the errors in it.
func (m *module) readManifest() (*modfile.File, []api.Diagnostic) {
	content, _ := m.content(m.manifestPath())
	manifest, err := modfile.Parse(modFile, content, nil)
	if list, ok := errors.AsType[modfile.ErrorList](err); ok {
		var found []api.Diagnostic
		for _, e := range list {
			found = append(found, m.manifestError(e.Pos.Line, e.Err.Error()))
		}
		return nil, found
	}
	if err != nil {
		return nil, []api.Diagnostic{m.manifestError(0, err.Error())}
	}
	if manifest.Module == nil {
		return nil, []api.Diagnostic{m.manifestError(0, "go.mod has no module line")}
	}
	return manifest, nil
}

func (m *module) manifestError(line int, message string) api.Diagnostic {
	return api.Diagnostic{
		Severity: api.SeverityError, Code: name, Origin: api.OriginBuild, Path: m.manifestPath(), Line: line, Message: message,
	}
}

// tooNew returns an error if the manifest asks for a later Go than the gate has.
func (m *module) tooNew(manifest *modfile.File) []api.Diagnostic {
	if manifest.Go == nil || version.Compare("go"+manifest.Go.Version, "go"+Version) <= 0 {
		return nil
	}
	d := m.manifestError(manifest.Go.Syntax.Start.Line, fmt.Sprintf("go.mod asks for Go %s, which is not installed", manifest.Go.Version))
	d.Hint = fmt.Sprintf("The gate has Go %s. Ask for that or an earlier one.", Version)
	return []api.Diagnostic{d}
}

// tooNewReplacements is [module.tooNew] for the submitted modules that the manifest puts in place of others.
func (m *module) tooNewReplacements(manifest *modfile.File) []api.Diagnostic {
	var found []api.Diagnostic
	for _, replace := range manifest.Replace {
		other := &module{dir: path.Join(m.dir, replace.New.Path), files: m.files}
		if its, _ := other.readManifest(); its != nil {
			found = append(found, other.tooNew(its)...)
		}
	}
	return found
}

// unsupplied returns an error for each required module that is not among the submitted files. If the go command has named
// some of those, the image may have the others.
func (m *module) unsupplied(manifest *modfile.File, missing []packages.Want, said, hint string) []api.Diagnostic {
	if m.isVendored() {
		return nil
	}
	var found, named []api.Diagnostic
	for _, required := range manifest.Require {
		isLocal := func(r *modfile.Replace) bool { return r.Old.Path == required.Mod.Path && r.New.Version == "" }
		isMissing := func(w packages.Want) bool { return w.Name == required.Mod.Path }
		if !slices.ContainsFunc(manifest.Replace, isLocal) && (slices.ContainsFunc(missing, isMissing) || strings.Contains(said, required.Mod.String())) {
			d := m.manifestError(required.Syntax.Start.Line, fmt.Sprintf("the module %s is not available", required.Mod))
			d.Hint, d.MissingPackage = hint, required.Mod.Path
			found = append(found, d)
			if strings.Contains(said, required.Mod.String()) {
				named = append(named, d)
			}
		}
	}
	if len(named) > 0 {
		return named
	}
	return found
}
