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

func TestOnlyASlipOfTheKeyboardIsAMisspelling(t *testing.T) {
	names := []string{"collections", "json", "re", "vector"}
	for typed, want := range map[string]string{
		"colections": "collections", "colection": "collections", "jsno": "json", "JSON": "json", "vectr": "vector",
		"rx": "", "jsonlines": "", "sector9": "", "": "",
	} {
		if got, _ := text.Misspelt(typed, names); got != want {
			t.Errorf("%q: got %q", typed, got)
		}
	}
}
