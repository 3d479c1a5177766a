package text_test

import (
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate/text"
)

func TestOnlyANearNameIsSuggested(t *testing.T) {
	names := []string{"files", "limits", "timeout_ms", "ref"}
	for typed, want := range map[string]string{"fles": "files", "timeoutMs": "timeout_ms", "timeout": "timeout_ms", "banana": "", "x": "", "": ""} {
		if got, found := text.Nearest(typed, names); got != want || found != (want != "") {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}
