package browser_test

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

const echoProgram = `Console.Write(Console.In.ReadToEnd());`

func echoCase(name, input, expected string) api.Case {
	return api.Case{Name: name, Stdin: input, Expect: api.Expect{Stdout: &expected}}
}

func TestABuildShowsItsOutcomesAndMarksTheFirstDifference(t *testing.T) {
	secret := echoCase("secret", "classified", "other")
	secret.Hidden = true
	tested := build(t, api.Submission{Files: []api.File{file("Echo.cs", echoProgram)}, Tests: &api.Tests{Cases: []api.Case{
		echoCase("same", "1\n", "1\n"), echoCase("<i>differs", "1\n<b>2\n3\n", "1\ntwo\n3\n"), secret,
	}}})
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("builds/" + tested.ID)
		b.shows("did not pass its tests", "1 of 3 cases passed", "wrong output", "<i>differs", "The case is hidden")
		marked := eval[[]string](b, `[...document.querySelectorAll('.test mark')].map(mark => mark.textContent)`)
		if !slices.Equal(marked, []string{"two\n", "<b>2\n"}) || strings.Contains(b.text(), "classified") {
			t.Errorf("marked %q on:\n%s", marked, b.text())
		}
		b.fitsANarrowScreen()
	})
}

func TestABuildSaysWhatWasCheckedAndWithWhichOptions(t *testing.T) {
	checked := build(t, api.Submission{
		Files:   []api.File{file("A.cs", "class A { }"), file("tool.py", "n = 1"), file("tool.rs", "")},
		Options: api.Options{Framework: "net10.0", ImplicitUsings: new(false), Nullable: new(false), Unsafe: new(true)},
	})
	// The proxy adds what only other toolchains say, so that the test needs none of their images.
	checked.Evidence.Depth = api.DepthNames
	checked.Options.TypeCheck, checked.Options.SyntaxOnly = new(true), new(true)
	checked.Options.Standard, checked.Options.Defines = "c++20", []string{"N=1"}
	checked.Tests = &api.TestReport{
		Proof: api.ProofReported, Counts: api.TestCounts{Total: 1, Skipped: 1},
		Results: []api.TestResult{{Name: "later", Outcome: api.TestSkipped, Declared: true}},
	}
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openAnswered(checked.ID, checked)
		b.shows("syntax and names, but not types", "1 other source file", "dotnet, python", "type check", "syntax only", "standard: c++20", "define: N=1",
			"framework: net10.0", "no implicit usings", "nullable off", "unsafe code", "declared by the test")
		b.await(`document.querySelector('.test .pill').dataset.tone === 'skipped'`)
		b.fitsANarrowScreen()
	})
}

func TestARunShowsItsFilesAndSaysWhatIsHidden(t *testing.T) {
	secret := file("Secret.cs", "class Secret { }")
	secret.Hidden = true
	hiding := build(t, api.Submission{Files: []api.File{file("Echo.cs", echoProgram), secret}, Run: &api.Run{Stdin: "text"}})
	writing := build(t, api.Submission{
		Files: []api.File{file("Note.cs", `File.WriteAllText("note.txt", "left" + "behind");`)}, Run: &api.Run{Fetch: []string{"*.txt"}},
	})
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("builds/" + hiding.ID)
		b.shows("This file is hidden", "Its output is withheld", "of processor time")
		b.visit("builds/" + writing.ID)
		b.press("note.txt")
		b.shows("leftbehind")
	})
}

func TestABatchIsGradedAndFilteredFromItsPage(t *testing.T) {
	var body bytes.Buffer
	for _, expected := range []string{"right", "wrong"} {
		must(t, json.NewEncoder(&body).Encode(api.Submission{
			Ref: expected + "-sample", Labels: map[string]string{"problem": "echo"}, Files: []api.File{file("Echo.cs", echoProgram)},
			Tests: &api.Tests{Cases: []api.Case{echoCase("one", "right", expected)}},
		}))
	}
	must(t, json.NewEncoder(&body).Encode(api.Submission{
		Labels: map[string]string{"problem": "echo"}, Files: []api.File{file("Echo.cs", "#:package No.Such@1.0.0\n"+echoProgram)},
	}))
	batch, err := gate(t).SubmitBatch(t.Context(), io.NewSectionReader(bytes.NewReader(body.Bytes()), 0, int64(body.Len())))
	must(t, err)
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("batches/"+batch.ID, "HTTP 400")
		b.shows("3 of 3", "1 passed the tests", "1 of 1 case passed")
		b.press("1 passed")
		b.await(`document.querySelector('select').value === 'passed' && document.querySelectorAll('tbody tr').length === 1`)
		b.showsIn("tbody", "right-sample")
		b.focus("select")
		b.keys("failed")
		b.fill("[name=group_by]", "problem")
		b.keys(enterKey)
		b.shows("pass@1", "33.3%", "1 sample that lacked packages", "no group has 5 samples", "0 gate faults", "wrong-sample")
		b.await(`document.querySelectorAll('tbody tr').length === 2`)
		b.fitsANarrowScreen()

		b.visit("batches/" + batch.ID + "?group_by=problem&k=none")
		b.shows("k must be", "right-sample")
	})
}
