package store

import (
	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// cutTextBytes bounds each text of the first diagnostic, which is kept whatever its size.
const cutTextBytes = 200

// cut returns a verdict that fits the room that was kept for it. It has the status, the true counts, and as many of the
// first diagnostics as fit.
func cut(build api.Build) api.Build {
	listed := build.Diagnostics
	build.Cut, build.Result, build.Fixed, build.Unchecked = true, bare(build.Result), nil, nil
	build.ChangedBy = nil
	room := verdictReserve - len(encode(build.Result))
	for i, d := range listed {
		if i == 0 && len(encode(d)) > room {
			d.Message, d.Path = diagnostics.Clip(d.Message, cutTextBytes), diagnostics.Clip(d.Path, cutTextBytes)
			d.Hint, d.Related, d.Author, d.TestName = "", nil, "", ""
		}
		d.Test = 0 // the list that it points into is empty
		if room -= len(encode(d)) + 1; room < 0 && i > 0 {
			break
		}
		build.Diagnostics = append(build.Diagnostics, d)
	}
	build.Counts.Omitted += len(listed) - len(build.Diagnostics)
	return build
}

// bare returns a result with no list and no output. It shares nothing that it changes.
func bare(result api.Result) api.Result {
	result.Diagnostics, result.Checked = []api.Diagnostic{}, nil
	result.Output, result.OutputTruncated = "", result.OutputTruncated || result.Output != ""
	if result.Evidence.Isolation != nil {
		isolation := *result.Evidence.Isolation
		isolation.Checks, isolation.Reason = []api.Check{}, diagnostics.Clip(isolation.Reason, cutTextBytes)
		result.Evidence.Isolation = &isolation
	}
	if result.Run != nil {
		run := *result.Run
		run.Truncated = run.Truncated || run.Stdout != "" || run.Stderr != ""
		run.FilesOmitted = run.FilesOmitted || run.Files != nil && len(*run.Files) > 0
		run.Stdout, run.Stderr, run.Files = "", "", nil
		result.Run = &run
	}
	if result.Tests != nil {
		tests := *result.Tests
		tests.Results, tests.Omitted = []api.TestResult{}, tests.Omitted+len(tests.Results)
		result.Tests = &tests
	}
	return result
}
