package dotnet

import (
	"slices"
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate"
)

func TestLinesAreDecodedAndSplitAsTheCompilerDoes(t *testing.T) {
	for _, content := range []string{"a\nb", "\uFEFFa\r\nb", "a\rb", "a\u2028b", "\xFF\xFEa\x00\n\x00b\x00", "\xFE\xFF\x00a\x00\n\x00b"} {
		if got := splitLines([]byte(content)); !slices.Equal(got, []string{"a", "b"}) {
			t.Errorf("%q: got %q", content, got)
		}
	}
}

func TestASourceIsBlankHoweverItWasSaved(t *testing.T) {
	for content, isBlank := range map[string]bool{
		"": true, "\uFEFF// a\r\n/* b */": true, "\xFF\xFE/\x00/\x00a\x00": true,
		"// a\rclass A;": false, "/* a */ class A; /* b */": false, "\xFF\xFEa\x00": false,
	} {
		layout := Layout{Files: []buildgate.File{buildgate.NewFile("A.cs", []byte(content))}}
		if got := layout.BlankSources(); (len(got) == 1) != isBlank {
			t.Errorf("%q: got %q", content, got)
		}
	}
}
