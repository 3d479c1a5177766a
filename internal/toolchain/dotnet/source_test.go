package dotnet

import (
	"slices"
	"testing"
)

func TestLinesAreDecodedAndSplitAsTheCompilerDoes(t *testing.T) {
	for _, content := range []string{"a\nb", "\uFEFFa\r\nb", "a\rb", "a\u2028b", "\xFF\xFEa\x00\n\x00b\x00", "\xFE\xFF\x00a\x00\n\x00b"} {
		if got := splitLines([]byte(content)); !slices.Equal(got, []string{"a", "b"}) {
			t.Errorf("%q: got %q", content, got)
		}
	}
}
