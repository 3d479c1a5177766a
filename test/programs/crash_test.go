package programs

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

// In each, line 3 of the file lib crashes, called from line 2 of the other.
var crashes = map[string]files{
	"lib.go": {
		"main.go": "package main\nfunc main() { println(\"starting\"); half(nil) }",
		"lib.go":  "package main\nimport \"slices\"\nfunc half(all []int) int { return slices.Max(all) / 2 }",
	},
	"Lib.cs": {
		"Main.cs": "Console.Error.WriteLine(\"starting\");\nawait Lib.Half([]);",
		"Lib.cs":  "class Lib {\npublic static async Task<int> Half(int[] all) { await Task.Yield();\nreturn all.Max() / 2; } }",
	},
}

func TestACrashBelongsToTheInnermostSubmittedLine(t *testing.T) {
	for lib, sources := range crashes {
		t.Run(lib, func(t *testing.T) {
			g, submission := newGate(t), sources.submission()
			for i, f := range submission.Files {
				submission.Files[i].Author = f.Path + "-agent"
			}
			inCase := g.expect(g.test(submission, api.Tests{Cases: acting("once")}), "failed tests crashed GATE0011").Diagnostics[0]
			submission.Run = &api.Run{}
			build := g.expect(g.Build(submission), "failed run GATE0008")
			for _, d := range []api.Diagnostic{build.Diagnostics[0], inCase} {
				if d.Path != lib || d.Line != 3 || d.Author != lib+"-agent" {
					t.Errorf("%+v", d)
				}
			}
			if frames := build.Diagnostics[0].Places(); len(frames) < 2 || frames[1].Line != 2 {
				t.Errorf("%+v", frames)
			}
			text := string(g.Do("GET /v1/builds/"+build.ID+"/feedback?author="+lib+"-agent", nil).Body)
			g.contains(text, lib+"-agent: 1 error", ".Max(", "starting")
			if strings.Contains(text, "/tmp/") || strings.Count(text, "empty list")+strings.Count(text, "no elements") != 1 {
				t.Errorf("a sandbox's path, or the crash twice:\n%s", text)
			}
		})
	}
}

// A program could forge a trace, and so spell out what it read in the line numbers.
func TestAWithheldCrashHasNoPlace(t *testing.T) {
	g := newGate(t)
	hiddenCase := g.test(crashes["lib.go"].submission(), api.Tests{Cases: []api.Case{{Hidden: true}}})
	submission := crashes["lib.go"].submission("main.go")
	submission.Run = &api.Run{}
	for _, build := range []api.Build{g.expect(hiddenCase, "failed tests crashed GATE0011"), g.expect(g.Build(submission), "failed run GATE0008")} {
		if d := build.Diagnostics[0]; d.Line != 0 || d.Related != nil {
			t.Errorf("%+v", d)
		}
	}
}
