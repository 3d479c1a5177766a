package browser_test

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/buildgate/buildgate/api"
)

func TestPastedCodeIsBuiltAndMarkedFromTheKeyboard(t *testing.T) {
	b := signedIn(t, "")
	b.press("New build")
	const code = "var face = \"😀\"; int n = face;"
	b.await(`document.querySelector('textarea')`)
	eval[bool](b, `document.querySelector('textarea').select(), document.querySelector('textarea').focus(), document.execCommand('insertText', false, `+quoted(code)+`)`)
	b.do(chromedp.KeyEvent(kb.Enter, chromedp.KeyModifiers(chromedp.ModifierCtrl)))

	b.shows("failed", "error CS0029", "1 of 1", "verified", "Took")
	if got := eval[[]string](b, `[...document.querySelectorAll('mark')].map(mark => mark.textContent + mark.nextSibling.textContent)`); !slices.Equal(got, []string{"face;"}) {
		t.Errorf("marked %q", got)
	}
	b.press("Program.cs:1:26")
	b.await(`document.activeElement.dataset.line === '1'`)
	b.press("New build")
	b.await(`document.querySelector('textarea')?.value.startsWith(` + quoted(code) + `)`)
}

func TestTheListIsLiveFilteredAndLeadsToABuildsRounds(t *testing.T) {
	b := signedIn(t, "builds?label=page:list")
	b.shows("No builds match")
	labels := map[string]string{"page": "list"}
	utf16 := "\xff\xfe" + strings.Join(strings.Split("class Lamp {\r\n int M() => nothing; }", ""), "\x00") + "\x00"
	first := build(t, api.Submission{Ref: "first-round", Labels: labels, Files: []api.File{file("Lamp.cs", utf16)}})
	build(t, api.Submission{Ref: "second-round", Labels: labels, Base: first.ID, Files: []api.File{file("Lamp.cs", "class Lamp { }")}})
	b.shows("first-round", "second-round", "CS0103")

	b.do(chromedp.SendKeys(chromedp.CSS("select"), "passed"))
	b.press("Filter")
	b.await(`location.hash.includes('status=passed') && document.querySelectorAll('tbody tr').length === 1`)
	b.press("second-round")
	b.shows("1 fixed", "Rounds")
	b.press("first-round")
	b.await(`document.querySelector('[data-line="2"] mark')?.textContent === 'nothing'`)
}

func hanging(ref string) api.Submission {
	return api.Submission{Ref: ref, Files: []api.File{file("A.cs", "class A { }"), file("A.csproj", `<Project Sdk="Microsoft.NET.Sdk">
<PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
<Target Name="Hang" BeforeTargets="CoreCompile"><Message Importance="high" Text="now $([System.String]::Concat('&lt;b>', 'hanging'))" /><Exec Command="sleep infinity" /></Target></Project>`)}}
}

func TestARunningBuildShowsItsOutputAndCanBeCancelled(t *testing.T) {
	running, err := gate(t).Submit(t.Context(), hanging("stuck"))
	must(t, err)
	b := signedIn(t, "builds/"+running.ID)
	b.shows("running", "now <b>hanging")
	b.press("Cancel")
	b.shows("cancelled")
	if got, err := gate(t).Get(t.Context(), running.ID); err != nil || got.Status != api.StatusCancelled {
		t.Errorf("%s, %v", got.Status, err)
	}
}

func TestABatchShowsItsProgressAndCanBeCancelled(t *testing.T) {
	stuck, err := json.Marshal(hanging("stuck-line"))
	must(t, err)
	lines := strings.NewReader(`{"files": [{"path": "A.cs", "content": "class InBatch { }"}]}` + "\n{}\n" + string(stuck))
	batch, err := gate(t).SubmitBatch(t.Context(), io.NewSectionReader(lines, 0, lines.Size()))
	must(t, err)

	b := signedIn(t, "batches")
	b.shows("2 of 3", "1 passed", "1 refused")
	b.press(batch.ID)
	b.shows("stuck-line")
	b.press("Cancel")
	b.shows("3 of 3", "1 cancelled")
}

func TestEveryPageFitsANarrowScreen(t *testing.T) {
	long := strings.Repeat("Wide", 50)
	wide := build(t, api.Submission{Ref: long, Labels: map[string]string{long: long}, Files: []api.File{file(long+".cs", "class A { "+long+" a; }")}})
	b := signedIn(t, "nowhere")
	b.do(chromedp.EmulateViewport(360, 740))
	for page, loaded := range map[string]string{
		"": ".plot .bar", "builds": "tbody tr", "builds/" + wide.ID: "mark", "batches": ".card", "workers": ".worker .meter", "new": "textarea",
	} {
		b.visit(page)
		b.await(`document.querySelector(` + quoted("main "+loaded) + `)`)
		if over := eval[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); over > 0 {
			t.Errorf("the page %q is %d pixels too wide", page, over)
		}
	}
}
