package node

import (
	"bytes"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

const (
	configFile   = "tsconfig.json"
	manifestFile = "package.json"
)

// configOf returns the tsconfig.json to build with, which is empty if there is none.
func (l language) configOf(job *buildgate.Job) (string, *api.Refusal) {
	switch {
	case !l.isTyped():
		return "", nil
	case path.Ext(job.Entry) == ".json" && path.Base(job.Entry) != manifestFile:
		return job.Entry, nil
	}
	return kit.Manifest(job, configFile)
}

type manifest struct {
	Main    string
	Scripts map[string]any

	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]any
}

// readManifest leaves it to the compiler to say what is wrong with one.
func readManifest(f buildgate.File) (m manifest) {
	_ = json.Unmarshal([]byte(text.String(f.Content)), &m)
	return m
}

// checkManifests refuses a package that is not whole until npm has run its code. Other scripts are only ever run by name.
func checkManifests(job *buildgate.Job) *api.Refusal {
	for _, f := range job.Files {
		if path.Base(f.Path) != manifestFile || kit.InFolder(f.Path, "node_modules") {
			continue
		}
		scripts := readManifest(f).Scripts
		for _, name := range []string{"preinstall", "install", "postinstall"} {
			if scripts[name] != nil {
				return kit.RefuseCode(f.Path, "has the script "+name)
			}
		}
	}
	return nil
}

func withoutExtension(p string) string { return strings.TrimSuffix(p, path.Ext(p)) }

// steering returns the files that decide how others are checked, or what an import of them gets.
func steering(job *buildgate.Job) []string {
	var configs []byte
	guarded := map[string]bool{}
	for _, f := range job.Files {
		if strings.HasPrefix(path.Base(f.Path), "tsconfig") && path.Ext(f.Path) == ".json" {
			configs = append(configs, f.Content...)
		}
		if stem := withoutExtension(f.Path); job.Guards(f.Path) {
			guarded[stem], guarded[strings.TrimSuffix(stem, "/index")] = true, true
		}
	}
	return kit.Paths(job, func(f buildgate.File) bool {
		isExtended := path.Ext(f.Path) == ".json" && bytes.Contains(configs, []byte("/"+kit.Stem(f.Path)))
		isSettings := slices.Contains([]string{configFile, manifestFile}, path.Base(f.Path)) || f.Path == job.Entry && path.Ext(f.Path) == ".json"
		shadows := !job.Guards(f.Path) && (guarded[f.Path] || guarded[withoutExtension(f.Path)]) || kit.InFolder(f.Path, "node_modules")
		return isSettings || isExtended || shadows && job.RunsSuite()
	})
}
