package browser_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

// counting has the numbers from 1 to n, one on each line, but for the line that is wrong.
func counting(n, wrong int) string {
	var text strings.Builder
	for i := 1; i <= n; i++ {
		if i == wrong {
			text.WriteString("wrong ")
		}
		fmt.Fprintln(&text, i)
	}
	return text.String()
}

func TestTheFirstDifferenceIsShownWhereverItIs(t *testing.T) {
	long := strings.Repeat("a", 900)
	tested := build(t, api.Submission{Files: []api.File{file("echo.py", "import sys; print(sys.stdin.read(), end='')")}, Tests: &api.Tests{Cases: []api.Case{
		echoCase("in neither", counting(5000, 1500), counting(5000, 0)), echoCase("in the output", counting(600, 500), counting(600, 0)),
		echoCase("in both", counting(99, 70), counting(99, 0)), echoCase("ends early", counting(40, 0), counting(41, 0)),
		echoCase("far in a line", long+`"x`, long+`"y`),
	}}})
	start := "…" + long[:29]
	want := []string{
		"1500\n", "wrong 1500\n", "500\n", "wrong 500\n", "70\n", "wrong 70\n", "41\n", "(the output ends here)\n", start + "\"y\n", start + "\"x\n",
	}
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("builds/" + tested.ID)
		b.shows("Expected, line 1,500", "Got, line 1,500", "Got, from line 497", "499\nwrong 500\n501", "Expected, from line 67")
		b.showsIn(".legend", "testing")
		if marked := eval[[]string](b, `[...document.querySelectorAll('.test mark')].map(mark => mark.textContent)`); !slices.Equal(marked, want) {
			t.Errorf("marked %q", marked)
		}
		b.await(`[...document.querySelectorAll('.test[open] .sides .output')].every(box => box.scrollHeight <= box.clientHeight)`)
		b.press("Show all that was kept")
		b.shows("283\n…")
	})
}

func TestEachLanguagesOwnRulesPlaceItsMarks(t *testing.T) {
	python := build(t, api.Submission{Files: []api.File{file("main.py", "# line 1 holds n\nn = 'a\u2028b\u0085'\nprint(missing)\n")}})
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("builds/" + python.ID)
		b.await(`document.querySelector('[data-line="3"] mark')?.textContent === 'missing'`)
		for path, want := range map[string]string{
			"a.cs": "6 true", "a.py": "4 false", "A.java": "4 false", "a.ts": "5 false", "a.mjs": "5 false", "a.go": "3 false", "a.rs": "3 false", "a.hpp": "4 true",
		} {
			split := `import('/assets/text/lines.js').then(m => m.splitLines(` + quoted(path) + `, '#line 9\r\na\rb\u2028c\u0085d\ne'))`
			if got := eval[string](b, split+`.then(({lines, renumbered}) => lines.length + ' ' + renumbered)`); got != want {
				t.Errorf("%s: got %s, want %s", path, got, want)
			}
		}
	})
}

func TestTheLinkOfEveryErrorLeadsToItsLine(t *testing.T) {
	var code strings.Builder
	for n := range 300 {
		fmt.Fprintf(&code, "print(missing_%d)\n%s", n, strings.Repeat("\n", 9))
	}
	failed := build(t, api.Submission{Files: []api.File{file("main.py", code.String())}})
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("builds/" + failed.ID)
		b.await(`(document.querySelector('.diagnostic')?.parentElement.nextSibling.click(), document.querySelectorAll('.diagnostic').length === 300)`)
		b.focus(".diagnostic:nth-child(299) .link")
		b.keys(enterKey)
		b.await(`document.activeElement.dataset.line === '2981' && document.activeElement.querySelector('mark').textContent === 'missing_298'`)
	})
}

func submitBatch(t *testing.T, lines ...api.Submission) api.Batch {
	t.Helper()
	var body bytes.Buffer
	for _, line := range lines {
		must(t, json.NewEncoder(&body).Encode(line))
	}
	batch, err := gate(t).SubmitBatch(t.Context(), io.NewSectionReader(bytes.NewReader(body.Bytes()), 0, int64(body.Len())))
	must(t, err)
	caller(t, service().Token).Do("GET /v1/batches/"+batch.ID+"?wait=120", nil)
	return batch
}

func TestABatchsCountsKeepItsGradeAndFollowADeletedLine(t *testing.T) {
	sample := func(code string) api.Submission {
		return api.Submission{
			Labels: map[string]string{"task": "shop-42"}, Files: []api.File{file("main.py", code)}, Tests: &api.Tests{Cases: []api.Case{echoCase("", "", "1")}},
		}
	}
	batch, admin := submitBatch(t, sample("print(1)"), sample("print(+1)"), sample("print(2)")), caller(t, service().Token)
	if answer := admin.Do("DELETE /v1/builds/"+admin.Results(batch.ID)[0].Build.ID, nil); answer.Status != http.StatusNoContent {
		t.Fatalf("%s", answer.Body)
	}
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("batches/" + batch.ID)
		b.showsIn(".batch", "3 of 3", "1 passed the tests", "1 failed", "1 refused")
		b.fill("[name=group_by]", "task ")
		b.keys(enterKey)
		b.shows("50.0%")
		b.press("1 refused")
		b.await(`document.querySelectorAll('tbody tr').length === 1`)
		b.shows("50.0%", "build was deleted")

		for _, typed := range []string{"task=shop-42", "task: shop-42 "} {
			b.visit("builds")
			b.fill("[name=label]", typed)
			b.keys(enterKey)
			b.await(`location.hash.includes('label=') && document.querySelectorAll('tbody tr').length === 2`)
			b.showsIn("tbody", "1 of 1 case passed")
		}
	})
}

func TestBackFindsItsPlaceInAList(t *testing.T) {
	batch := submitBatch(t, slices.Repeat([]api.Submission{{Labels: map[string]string{"list": "long"}, Files: []api.File{file("a.py", "n = 1")}}}, 25)...)
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.resize(900, 400)
		b.openSignedIn("")
		for _, list := range []string{"builds?label=list:long", "batches/" + batch.ID} {
			b.visit(list)
			b.focus("tbody tr:nth-child(20) a")
			place := eval[string](b, `scrollY > 300 ? Math.round(scrollY) + document.activeElement.href : 'the top'`)
			b.keys(enterKey)
			b.shows("Evidence")
			b.await(`scrollY === 0`)
			b.navigate(`history.back()`)
			b.await(`Math.round(scrollY) + document.activeElement.href === ` + quoted(place))
		}
	})
}

func TestTheWorkersPageShowsEveryToolchainOnAPhone(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.resize(390, 800)
		b.openSignedIn("workers")
		b.showsIn(".toolchain", "dotnet 10.", "net10.0", "python 3.", "idle")
		b.await(`[...document.querySelectorAll('.toolchain')].every(one => one.querySelector('.pool'))`)
		b.await(`[...document.querySelectorAll('.pool > :is(span, small)')].every(text => text.offsetHeight < 30)`) // each is on one line
		b.fitsANarrowScreen()
	})
}
