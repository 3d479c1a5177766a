package buildgate

import (
	"slices"

	"github.com/buildgate/buildgate/api"
)

// HasHiddenFiles reports whether any of the job's files is hidden.
func (j *Job) HasHiddenFiles() bool {
	return slices.ContainsFunc(j.Files, func(f File) bool { return f.Hidden })
}

// Source returns the content of the file at path, and reports whether there is one that may be shown.
func (j *Job) Source(path string) ([]byte, bool) {
	f, ok := j.File(path)
	if !ok || f.Hidden {
		return nil, false
	}
	return f.Content, true
}

// ShownSource is Source for a report, which tells a hidden file from a missing one: it is there, with nil bytes.
func (j *Job) ShownSource(path string) ([]byte, bool) {
	content, shown := j.Source(path)
	if shown && content == nil {
		content = []byte{}
	}
	_, submitted := j.File(path)
	return content, submitted
}

// ShownFiles returns the job's files for an answer. A hidden one has no content.
func (j *Job) ShownFiles() []api.File {
	files := make([]api.File, len(j.Files))
	for i, f := range j.Files {
		files[i] = api.File{Path: f.Path, Author: f.Author, Hidden: true}
		if !f.Hidden {
			files[i] = api.NewFile(f.Path, f.Content, f.Author)
		}
	}
	return files
}

// ShownBlobs returns the job's own files that are not hidden, for their contents to be loaded.
func (j *Job) ShownBlobs() []*File {
	return slices.DeleteFunc(j.Blobs()[:len(j.Files)], func(f *File) bool { return f.Hidden })
}

// Unvetted returns text from a sandbox that is to be shown or logged before there is a verdict. If the job has a hidden file,
// it returns nothing.
func (j *Job) Unvetted(text string) string {
	if j.HasHiddenFiles() {
		return ""
	}
	return text
}

// Guards reports whether no round on this job may touch the path: it is hidden, or a glob protects it.
func (j *Job) Guards(p string) bool {
	f, _ := j.File(p)
	return f.Hidden || Protects(j.Protect, p)
}

// Pins reports whether rounds on this job must keep its options, its build logic and its tests.
func (j *Job) Pins() bool {
	return len(j.Protect) > 0 || j.HasHiddenData()
}

// HasHiddenData reports whether any of the job's files or tests is hidden.
func (j *Job) HasHiddenData() bool {
	return j.Tests.HasScript() && j.Tests.Checker.Hidden || slices.ContainsFunc(j.Blobs(), func(f *File) bool { return f.Hidden })
}
