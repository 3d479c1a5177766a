package kit

import (
	"path"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/workspace"
)

// Manifest returns the file of that name which the job's entry names, or else the shallowest. It is empty if there is none.
func Manifest(job *buildgate.Job, name string) (string, *api.Refusal) {
	found := Paths(job, func(f buildgate.File) bool { return path.Base(f.Path) == name })
	switch {
	case len(found) == 0:
		return "", nil
	case slices.Contains(found, job.Entry):
		return job.Entry, nil
	}
	if found = workspace.Shallowest(found); len(found) > 1 {
		return "", api.Refuse(api.ReasonInvalidRequest, "entry", "there is more than one %s; set entry to one of %q", name, found[:min(len(found), 20)])
	}
	return found[0], nil
}

// RefuseCode refuses a file that would have the build run code. what completes a sentence that starts with its path.
func RefuseCode(file, what string) *api.Refusal {
	return api.Refuse(api.ReasonInvalidRequest, "files", "%q %s, and the gate runs no code of a submission's to build it", file, what)
}
