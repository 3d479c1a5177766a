package local

import (
	"cmp"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// Sizes are estimates: the text, and a round figure for each struct around it.
const (
	perResult = 4096
	perItem   = 256
)

func resultSize(result api.Result) int {
	size := perResult + len(result.Output)
	for _, d := range result.Diagnostics {
		size += perItem + diagnostics.Size(d)
	}
	if result.Run != nil {
		size += len(result.Run.Stdout) + len(result.Run.Stderr)
	}
	if result.Run != nil && result.Run.Files != nil {
		for _, f := range *result.Run.Files {
			size += perItem + len(*cmp.Or(f.Content, f.ContentBase64))
		}
	}
	if result.Tests != nil {
		for _, r := range result.Tests.Results {
			size += perItem*(1+len(r.Frames())) + len(r.Message) + len(r.Stdout) + len(r.Stderr)
		}
	}
	return size
}

func jobSize(job *buildgate.Job) int {
	size := 0
	for _, f := range job.Blobs() {
		size += perItem + len(f.Path) + len(f.Content)
	}
	for _, version := range job.History.Versions {
		size += perItem + len(version.Content)
	}
	if job.Baseline != nil { // the build lists them again, as fixed or unchecked
		for _, d := range job.Baseline.Open {
			size += 2*perItem + diagnostics.Size(d.Diagnostic)
		}
	}
	if job.Run != nil {
		size += len(job.Run.Stdin)
	}
	return size
}
