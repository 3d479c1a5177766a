package executortest

import (
	"maps"
	"slices"

	"github.com/buildgate/buildgate/api"
)

// Files maps paths to contents.
type Files map[string]string

// Submission returns a submission of the files, with no option set.
func (f Files) Submission() api.Submission {
	var submission api.Submission
	for _, path := range slices.Sorted(maps.Keys(f)) {
		submission.Files = append(submission.Files, api.NewFile(path, []byte(f[path]), ""))
	}
	return submission
}

// Running returns a submission that also runs the program.
func (f Files) Running(run api.Run) api.Submission {
	submission := f.Submission()
	submission.Run = &run
	return submission
}
