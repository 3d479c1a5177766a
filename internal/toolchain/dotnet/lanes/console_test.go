package lanes

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

var texts = map[string]string{
	"A.csproj(5,30): error MSB4025: Could not load. [/tmp/A.csproj]": "error|MSB4025|A.csproj|5,30|Could not load.",
	"MSBUILD : error MSB1001: Unknown switch.\r\n":                   "error|MSB1001||0,0|Unknown switch.",
	"Order (copy).cs(1,2,3,4): warning CS1: x":                       "warning|CS1|Order (copy).cs|1,2|x",
	"a.cs(7,3): warning CS1030: Old.cs(7,3): error CS0103: old":      "warning|CS1030|a.cs|7,3|Old.cs(7,3): error CS0103: old",
	"warning : an error: happened":                                   "warning|||0,0|an error: happened",
	"    0 Error(s)\nno error here":                                  "",
}

func TestTheFirstSeverityOfAConsoleLineCounts(t *testing.T) {
	for text, want := range texts {
		got := ""
		for _, d := range parseConsole(text) {
			got += fmt.Sprintf("%s|%s|%s|%d,%d|%s", d.Severity, d.Code, d.Path, d.Line, d.Column, d.Message)
		}
		if got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}

func FuzzParseConsole(f *testing.F) {
	for text := range texts {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		list, counts := diagnostics.Tidy(parseConsole(text), 3)
		for _, d := range list {
			if d.Origin != api.OriginBuild || d.Line < 0 || !utf8.ValidString(d.Message+d.Path) {
				t.Errorf("%+v", d)
			}
		}
		if total := counts.Errors + counts.Warnings; total != len(list)+counts.Omitted || total > strings.Count(text, "\n")+1 {
			t.Errorf("%+v for %d listed", counts, len(list))
		}
	})
}
