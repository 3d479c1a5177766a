package diagnostics

import (
	"slices"
	"testing"

	"github.com/buildgate/buildgate/api"
)

func TestTidyListsEachOnceErrorsFirstAndCountsWhatItOmits(t *testing.T) {
	at := func(severity api.Severity, path string, line int, message string) api.Diagnostic {
		return api.Diagnostic{Severity: severity, Path: path, Line: line, Message: message}
	}
	want := []api.Diagnostic{at("error", "B", 2, "m"), at("error", "B", 10, "m"), at("error", "B", 10, "n")}
	got, counts := Tidy([]api.Diagnostic{at("warning", "A", 1, "m"), want[2], want[1], want[0], want[1]}, 3)
	if !slices.Equal(got, want) || counts != (api.Counts{Errors: 3, Warnings: 1, Omitted: 1}) {
		t.Errorf("got %+v, %+v", got, counts)
	}
}
