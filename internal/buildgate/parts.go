package buildgate

import (
	"errors"
	"slices"

	"github.com/buildgate/buildgate/api"
)

// Part is a language of a job besides the one that runs and tests it. Its toolchain only builds.
type Part struct {
	Toolchain string `json:"toolchain"`
	// Paths are those of its sources that the job's own toolchain does not compile, sorted.
	Paths   []string  `json:"paths"`
	Sources int       `json:"sources"`
	Depth   api.Depth `json:"depth,omitempty"`
	// Stray says that it is no project of its own, so the build can do without its packages.
	Stray      bool `json:"stray,omitempty"`
	NoPackages bool `json:"no_packages,omitempty"`
	// Skipped, unless it is empty, says why it is not checked.
	Skipped string `json:"skipped,omitempty"`
}

// Has reports whether the path is among the part's.
func (p Part) Has(path string) bool {
	_, found := slices.BinarySearch(p.Paths, path)
	return found
}

// ErrNotServed is in the error for a toolchain that a gate cannot have at all.
var ErrNotServed = errors.New("the toolchain is not served")

// CheckedParts returns those of the job's parts that are built.
func (j *Job) CheckedParts() []Part {
	return slices.DeleteFunc(slices.Clone(j.Parts), func(part Part) bool { return part.Skipped != "" })
}

// Toolchains names all that check the job, with its own first.
func (j *Job) Toolchains() []string {
	names := []string{j.Toolchain}
	for _, part := range j.CheckedParts() {
		names = append(names, part.Toolchain)
	}
	return names
}

// KeepServed skips each part whose toolchain is not served.
func (j *Job) KeepServed(served func(toolchain string) bool) {
	for i, part := range j.Parts {
		if part.Skipped == "" && !served(part.Toolchain) {
			j.Parts[i].Skipped = "no worker serves its toolchain, " + part.Toolchain + ", together with " + j.Toolchain
		}
	}
}

// PartJob returns the job as a part's toolchain is to see it: with the same files, and nothing to start.
func (j *Job) PartJob(part Part) *Job {
	job := *j
	job.Toolchain, job.Sources, job.Depth, job.NoPackages, job.Stray = part.Toolchain, part.Sources, part.Depth, part.NoPackages, part.Stray
	job.Entry, job.Run, job.Tests, job.Parts, job.OtherSources = "", nil, nil, nil, nil
	return &job
}

// Paths returns those of the job's files.
func (j *Job) Paths() []string {
	paths := make([]string, len(j.Files))
	for i, f := range j.Files {
		paths[i] = f.Path
	}
	return paths
}
