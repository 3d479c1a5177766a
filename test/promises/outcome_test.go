package promises

import (
	"encoding/json"
	"testing"
)

// outcome returns the part of a build that follows from what was stored. Times, lanes, evidence and the compiler's
// wording are left out, since they differ from one machine or SDK to the next.
func outcome(t *testing.T, build json.RawMessage) json.RawMessage {
	fields := decode[map[string]any](t, build)
	kept := pick(fields, "ref", "labels", "status", "cause", "counts", "limits", "base", "protect", "batch")
	diagnostics := []any{}
	for _, diagnostic := range fields["diagnostics"].([]any) {
		diagnostics = append(diagnostics, pick(diagnostic, "severity", "code", "path", "line", "author", "new"))
	}
	kept["diagnostics"] = diagnostics
	if fields["run"] != nil {
		kept["run"] = pick(fields["run"], "exit_code", "stdout", "stderr")
	}
	if tests, tested := fields["tests"].(map[string]any); tested {
		results := []any{}
		for _, result := range tests["results"].([]any) {
			results = append(results, pick(result, "name", "outcome", "hidden", "withheld"))
		}
		kept["tests"] = map[string]any{"proof": tests["proof"], "counts": tests["counts"], "results": results}
	}
	return encode(t, kept)
}

func pick(object any, names ...string) map[string]any {
	picked := map[string]any{}
	for _, name := range names {
		if value, ok := object.(map[string]any)[name]; ok {
			picked[name] = value
		}
	}
	return picked
}
