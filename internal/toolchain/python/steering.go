package python

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// runnerFiles are those from which pytest takes hooks or settings.
var runnerFiles = []string{"conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"}

// modules names the standard library's modules, and those of pytest and what it needs.
//
//go:embed modules.txt
var modules string

var imageModules = strings.Fields(modules)

// steering returns the files that can change what a suite's tests do without being imported by name: pytest's own, and
// modules that take the place of the image's or of a guarded one.
func steering(job *buildgate.Job) []string {
	if !job.RunsSuite() {
		return nil
	}
	guarded := map[string]bool{}
	for _, f := range job.Files {
		if name, _ := moduleOf(f.Path); name != "" && job.Guards(f.Path) {
			guarded[name] = true
		}
	}
	return kit.Paths(job, func(f buildgate.File) bool {
		name, folder := moduleOf(f.Path)
		_, inPackage := job.File(path.Join(folder, "__init__.py"))
		isTopLevel := !inPackage || folder == "."
		shadows := isTopLevel && slices.Contains(imageModules, name) || guarded[name] && (isTopLevel || hasGuardedTwin(job, f.Path))
		return shadows || loadsPlugins(f) || slices.Contains(runnerFiles, path.Base(f.Path)) || strings.HasSuffix(f.Path, "-info/entry_points.txt")
	})
}

// moduleOf returns the name by which a file is imported from a folder. It is empty for a file that is no module.
func moduleOf(file string) (name, folder string) {
	if !kit.HasExtension(file, []string{".py", ".pyc", ".so"}) {
		return "", ""
	}
	name, _, _ = strings.Cut(path.Base(file), ".")
	if folder = path.Dir(file); name == "__init__" && folder != "." {
		return path.Base(folder), path.Dir(folder)
	}
	return name, folder
}

// hasGuardedTwin reports a package or an extension that Python would import in the place of a guarded file beside it.
func hasGuardedTwin(job *buildgate.Job, file string) bool {
	name, folder := moduleOf(file)
	twin := path.Join(folder, name+".py")
	_, submitted := job.File(twin)
	return submitted && job.Guards(twin)
}
