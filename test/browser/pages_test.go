package browser_test

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

func TestPastedCodeIsBuiltAndMarkedFromTheKeyboard(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("")
		b.press("New build")
		const code = "var face = \"😀\"; int n = face;"
		b.fill("textarea", code)
		b.keys(controlKey + enterKey)

		b.shows("failed", "error CS0029", "1 of 1", "verified", "Took")
		if got := eval[[]string](b, `[...document.querySelectorAll('mark')].map(mark => mark.textContent + mark.nextSibling.textContent)`); !slices.Equal(got, []string{"face;"}) {
			t.Errorf("marked %q", got)
		}
		b.press("Program.cs:1:26")
		b.await(`document.activeElement.dataset.line === '1'`)
		b.press("New build")
		b.await(`document.querySelector('textarea')?.value.startsWith(` + quoted(code) + `)`)
	})
}

func TestTheListIsLiveFilteredAndLeadsToABuildsRounds(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		labels := map[string]string{"page": t.Name()}
		b.openSignedIn("builds")
		b.fill("[name=label]", "page: "+t.Name()) // as it is shown
		b.keys(enterKey)
		b.await(`location.hash.includes('label=')`)
		b.shows("No builds match")
		utf16 := "\xff\xfe" + strings.Join(strings.Split("class Lamp {\r\n int M() => nothing; }", ""), "\x00") + "\x00"
		first := build(t, api.Submission{Ref: "first-round", Labels: labels, Files: []api.File{file("Lamp.cs", utf16)}})
		build(t, api.Submission{Ref: "second-round", Labels: labels, Base: first.ID, Files: []api.File{file("Lamp.cs", "class Lamp { }")}})
		b.shows("first-round", "second-round", "CS0103")

		b.focus("select")
		b.keys("passed")
		b.press("Filter")
		b.await(`location.hash.includes('status=passed') && document.querySelectorAll('tbody tr').length === 1`)
		b.press("second-round")
		b.shows("1 fixed", "Rounds")
		b.press("first-round")
		b.await(`document.querySelector('[data-line="2"] mark')?.textContent === 'nothing'`)
	})
}

func hanging(ref string) api.Submission {
	return api.Submission{Ref: ref, Files: []api.File{file("A.cs", "class A { }"), file("A.csproj", `<Project Sdk="Microsoft.NET.Sdk">
<PropertyGroup><TargetFramework>net10.0</TargetFramework></PropertyGroup>
<Target Name="Hang" BeforeTargets="CoreCompile"><Message Importance="high" Text="now $([System.String]::Concat('&lt;b>', 'hanging'))" /><Exec Command="sleep infinity" /></Target></Project>`)}}
}

func TestARunningBuildShowsItsOutputAndCanBeCancelled(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		running := start(t, hanging("stuck"))
		b.openSignedIn("builds/" + running.ID)
		b.shows("running", "now <b>hanging")
		b.press("Cancel")
		b.showsIn("h1", "cancelled")
		b.reload()
		b.shows("cancelled", "now <b>hanging")
		if got, err := gate(t).Get(t.Context(), running.ID); err != nil || got.Status != api.StatusCancelled {
			t.Errorf("%s, %v", got.Status, err)
		}
	})
}

func TestABatchShowsItsProgressAndCanBeCancelled(t *testing.T) {
	inTurn(t, func(t *testing.T, b *tab) {
		stuck, err := json.Marshal(hanging("stuck-line"))
		must(t, err)
		lines := strings.NewReader(`{"files": [{"path": "A.cs", "content": "class InBatch { }"}]}` + "\n{}\n" + string(stuck))
		batch, err := gate(t).SubmitBatch(t.Context(), io.NewSectionReader(lines, 0, lines.Size()))
		must(t, err)

		b.openSignedIn("batches")
		b.showsIn(".batch:first-child", "2 of 3", "1 passed", "1 refused")
		b.press(batch.ID)
		b.shows("stuck-line")
		b.press("Cancel")
		b.shows("3 of 3", "1 cancelled")
	})
}

func TestEveryPageFitsANarrowScreen(t *testing.T) {
	long := strings.Repeat("Wide", 50)
	wide := build(t, api.Submission{Ref: long, Labels: map[string]string{long: long}, Files: []api.File{file(long+".cs", "class A { "+long+" a; }")}})
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("nowhere")
		for page, loaded := range map[string]string{
			"": ".plot .bar", "builds": "tbody tr", "builds/" + wide.ID: "mark", "batches": ".card", "workers": ".worker .meter", "new": "textarea",
		} {
			b.visit(page)
			b.await(`document.querySelector(` + quoted("main "+loaded) + `)`)
			b.fitsANarrowScreen()
		}
	})
}

func TestTheOverviewHasRoundRangesAndAMedianWithoutCancelledBuilds(t *testing.T) {
	tabs, token := everyBrowser(t), newTenant(t, buildgate.AllScopes()...)
	tenant, ref := caller(t, token), strings.Repeat("long-", 20)+"end"
	tenant.Do("POST /v1/builds/"+tenant.Submit(talking()).ID+"/cancel", nil)
	for _, b := range tabs {
		b.open("")
		b.signIn(token)
		b.shows("15 min", "24 hours", "no verdicts in this time")
	}
	tenant.Build(api.Submission{Ref: ref, Files: []api.File{file("A.cs", "class A { }")}})
	for _, b := range tabs {
		b.press("1 hour")
		b.shows("Builds every 60 s", "of 1 not cancelled", ref)
		b.await(`document.querySelector('.plot').querySelectorAll('.hover').length === 60`)
	}
}
