package python

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/workspace"
)

var (
	// versionFile finds the module that setuptools-scm or hatch-vcs writes.
	versionFile  = regexp.MustCompile(`\b(?:write_to|version[-_]file)["']?\s*[=:]\s*["']([\w./-]+\.py)["']`)
	setupName    = regexp.MustCompile(`(?m)(?:^|[(,])\s*name\s*=\s*["']?([\w.-]+)`)
	plainVersion = regexp.MustCompile(`^\d[\w.+!]*$`)
)

// installed returns what installing the project would add to its files: the record from which it reads its own version,
// and the module that its manifest has a tool write for that.
func installed(job *buildgate.Job) (files []buildgate.File) {
	var project struct {
		Project struct{ Name, Version string }
		Tool    struct {
			Poetry struct{ Name, Version string }
		}
	}
	var manifests string
	for _, name := range []string{"pyproject.toml", "setup.cfg", "setup.py"} {
		f, found := job.File(name)
		if !found {
			continue
		}
		content := text.String(f.Content)
		if manifests += content; name == "pyproject.toml" {
			_ = toml.Unmarshal([]byte(content), &project) // what could be read counts
		} else if m := setupName.FindStringSubmatch(content); m != nil {
			project.Project.Name = cmp.Or(project.Project.Name, project.Tool.Poetry.Name, m[1])
		}
	}
	version := cmp.Or(plainVersion.FindString(cmp.Or(project.Project.Version, project.Tool.Poetry.Version)), "0.0.0")
	add := func(name, content string) {
		name, err := workspace.CleanPath(name)
		isInTheWay := func(f buildgate.File) bool {
			return strings.HasPrefix(name+"/", f.Path+"/") || strings.HasPrefix(f.Path, name+"/")
		}
		if err == nil && basics.CheckPath(name) == nil && !slices.ContainsFunc(job.Files, isInTheWay) {
			files = append(files, buildgate.NewFile(name, []byte(content)))
		}
	}
	if w, isPlain := wantOf(cmp.Or(project.Project.Name, project.Tool.Poetry.Name)); isPlain && job.Starts() {
		folder := strings.ReplaceAll(w.Name, "-", "_") + "-" + version + ".dist-info"
		add(path.Join(folder, "METADATA"), fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n", w.Name, version))
	}
	if m := versionFile.FindStringSubmatch(manifests); m != nil {
		add(m[1], fmt.Sprintf("__version__ = version = %q\n__version_tuple__ = version_tuple = (0, 0, 0)\n__commit_id__ = commit_id = None\n", version))
	}
	return files
}
