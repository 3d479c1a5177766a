package lanes_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

// variants are the projects of one round. They do not refer to each other, so each gets a verdict of its own mutation,
// and one start of MSBuild serves them all.
var variants = []string{
	project("", ""),
	project("", ""),
	project("<TreatWarningsAsErrors>true</TreatWarningsAsErrors>", ""),
	project("<AnalysisMode>All</AnalysisMode>", ""),
	project("<AnalysisMode>Recommended</AnalysisMode><TreatWarningsAsErrors>true</TreatWarningsAsErrors>", ""),
	project("<GenerateDocumentationFile>true</GenerateDocumentationFile>", ""),
	project("<GenerateDocumentationFile>true</GenerateDocumentationFile><WarningsAsErrors>nullable;CS0219</WarningsAsErrors>", ""),
	project("<TargetFramework>net8.0</TargetFramework><AllowUnsafeBlocks>true</AllowUnsafeBlocks>", ""),
	project("<OutputType>Exe</OutputType><LangVersion>12</LangVersion>", ""),
	web(project("<OutputType>Library</OutputType>", "")),
}

var (
	token   = regexp.MustCompile(`\w+|"[^"\n]*"|=>|\S`)
	inserts = []string{"null", "static", "async", "await", "?", "int", "string", "var", "new", ";", "}", "(", "0", `"text"`, "private", "override", "ref"}
	lines   = []string{
		"int unused = 1;", "string text = null;", "return;", "throw new Exception();", `"a".ToLower();`, "/// <param name=\"gone\">x</param>",
		"#pragma warning disable CS8618", "#nullable disable", "[Obsolete]", "private int _spare;", "public string Name { get; set; }", "using System.Text;",
		"try { } catch (Exception e) { throw e; }", "Task.Delay(1);", "#if DEBUG",
	}
)

// mutate makes one of the slips that a model makes: a token or a line lost, doubled, swapped or added.
func mutate(random *rand.Rand, source string) string {
	spans, rows := token.FindAllStringIndex(source, -1), strings.SplitAfter(source, "\n")
	at, other, row := spans[random.IntN(len(spans))], spans[random.IntN(len(spans))], random.IntN(len(rows))
	switch random.IntN(10) {
	case 0:
		return source[:at[0]] + source[at[1]:]
	case 1:
		return source[:at[0]] + inserts[random.IntN(len(inserts))] + " " + source[at[0]:]
	case 2:
		return source[:at[0]] + source[other[0]:other[1]] + source[at[1]:]
	case 3:
		return source[:at[1]] + "s" + source[at[1]:]
	case 4:
		return strings.Join(slices.Delete(rows, row, row+1), "")
	case 5:
		return strings.Join(slices.Insert(rows, row, rows[row]), "")
	}
	// After an opening brace, where a new line most often parses.
	for n := range rows {
		if i := (row + n) % len(rows); strings.TrimSpace(rows[i]) == "{" {
			row = i + 1
			break
		}
	}
	return strings.Join(slices.Insert(rows, row, lines[random.IntN(len(lines))]+"\n"), "")
}

// realSources are the image's sample, the tool's own files that stand alone, and the cases that pass as they are.
func realSources(t *testing.T) (sources []string) {
	for _, name := range []string{"sample/Orders.cs", "sample/Orders.cs", "tool/Compile/Recent.cs", "tool/Shared/Plan.cs", "tool/Shared/Sdk.cs", "tool/Shared/Switch.cs"} {
		content, err := os.ReadFile(filepath.Join("../../images/dotnet-build", name))
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, string(content))
	}
	for _, c := range readCases(t, "builds") {
		var s api.Submission
		if json.Unmarshal(c.Request, &s) != nil || c.Lane != api.LaneFast || c.Want.Answer["status"] != "passed" {
			continue
		}
		for _, f := range s.Files {
			if strings.HasSuffix(f.Path, ".cs") && f.Content != nil && strings.Contains(*f.Content, "class") {
				sources = append(sources, *f.Content)
			}
		}
	}
	return sources
}

func TestMutationsGetTheSameDiagnosticsInBothLanes(t *testing.T) {
	t.Parallel()
	sources, rounds := realSources(t), 1
	if *all {
		rounds = 36
	}
	for round := range rounds {
		t.Run(fmt.Sprint("seed ", round), func(t *testing.T) {
			g, random, submitted := newGate(t), rand.New(rand.NewPCG(2026, uint64(round))), files{}
			for i, variant := range variants {
				submitted[fmt.Sprintf("P%[1]d/P%[1]d.csproj", i)] = variant
				submitted[fmt.Sprintf("P%d/Code.cs", i)] = mutate(random, sources[random.IntN(len(sources))])
			}
			submission := submitted.submission()
			submission.Options.AllErrors = new(round >= 30) // in the other rounds, csc alone gives the full lane's answer
			fast := g.build(submission)
			if fast.Lane != api.LaneFast || len(fast.Diagnostics) == 0 {
				t.Fatalf("nothing to compare: the %s lane, %d diagnostics", fast.Lane, len(fast.Diagnostics))
			}
			submission.Options.Lane = api.LaneFull
			g.agree(fast, g.build(submission))
			t.Logf("%d mutations, %d errors, %d warnings", len(variants), fast.Counts.Errors, fast.Counts.Warnings)
		})
	}
}
