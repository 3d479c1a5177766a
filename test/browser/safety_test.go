package browser_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestTheLiveResponseHasAStrictPolicyThatTheBrowserEnforces(t *testing.T) {
	gatetest.SkipShort(t)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, service().URL, nil)
	must(t, err)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	must(t, response.Body.Close())
	const want = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
	if got := response.Header.Values("Content-Security-Policy"); len(got) != 1 || got[0] != want {
		t.Errorf("got %q", got)
	}

	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.open("", "TrustedHTML", "require-trusted-types-for")
		if got := eval[string](b, `(async () => { document.body.innerHTML = '<b>x</b>' })().then(() => 'allowed', error => error.name)`); got != "TypeError" {
			t.Errorf("making markup of a string: %s", got)
		}
	})
}

func TestTheTokenIsAskedForKeptToItsTabAndNeverInAURL(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.open("builds", "HTTP 401")
		b.signIn("wrong")
		b.shows("not accepted")
		b.reload()
		b.signIn(service().Token)
		b.shows("Status")
		b.visit("workers")
		b.shows("ready")

		addresses := eval[[]string](b, `[location.href, ...performance.getEntries().map(e => e.name).filter(name => name.includes('//'))]`)
		for _, address := range addresses {
			if !strings.HasPrefix(address, service().URL+"/") || strings.Contains(address, service().Token) {
				t.Errorf("the page used %s", address)
			}
		}
		if !strings.Contains(strings.Join(addresses, " "), "/v1/workers") || eval[int](b, `localStorage.length + document.cookie.length`) != 0 {
			t.Errorf("the requests were not seen, or something outlives the tab: %q", addresses)
		}

		b.checkComplaints() // the tabs share them
		other := newTab(t, b.session)
		other.openSignedIn("builds?status=cancelled")
		other.press("Sign out")
		other.shows("Sign in")
		b.do("browsingContext.activate", object{})
		b.reload()
		b.shows("Workers", "ready")
	})
}

func TestMarkupInEveryFieldStaysText(t *testing.T) {
	markup := func(field string) string { return `<img class="` + field + `" src=x onerror=alert(1)>` }
	// Each path is one that MSBuild can take.
	const path, glob = `<b id=path>.txt`, `<b id=glob>`
	first := build(t, api.Submission{
		Ref: "<img src=x onerror=alert(1)>", Labels: map[string]string{"<i>key": "<i>value"}, Protect: []string{glob},
		Files: []api.File{
			api.NewFile("A.cs", []byte("#error "+markup("message")+"\n// \u202e"+markup("source")), markup("author")), file(path, markup("content")),
		},
	})
	second := build(t, api.Submission{
		Base: first.ID, Run: &api.Run{Args: []string{markup("stdout"), markup("stderr")}},
		Files: []api.File{file("A.cs", "Console.Write(args[0]); Console.Error.Write(args[1]);")},
	})
	line, err := json.Marshal(map[string]any{"ref": "<u>line", "<u>field": 1})
	must(t, err)
	batch, err := gate(t).SubmitBatch(t.Context(), io.NewSectionReader(strings.NewReader(string(line)), 0, int64(len(line))))
	must(t, err)

	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("new", "HTTP 404")
		for page, texts := range map[string][]string{
			"builds/" + first.ID:  {first.Ref, "<i>key: <i>value", glob, path, markup("message"), `\u202e` + markup("source"), markup("author"), markup("content")},
			"builds/" + second.ID: {first.Ref, markup("stdout"), markup("stderr")},
			"builds?label=" + url.QueryEscape("<i>key:<i>value"): {first.Ref, markup("message")},
			"batches/" + batch.ID:                                {"<u>line", "<u>field"},
			"builds/" + markup("id"):                             {"Not found"},
			"":                                                   {first.Ref, "Commonest errors", "CS1029"},
		} {
			b.visit(page)
			b.shows(texts...)
			if n := eval[int](b, `document.querySelectorAll('main :is(img, i, u, b[id])').length`); n > 0 {
				t.Errorf("%s has %d elements that came from a submission", page, n)
			}
		}
	})
}

func TestAHugeBuildMakesASmallPageWithTheRestOnRequest(t *testing.T) {
	files := []api.File{file("Long.cs", "class Long { int M() => /*"+strings.Repeat("x", 1<<20)+"*/ faraway; }"+strings.Repeat("\n// more", 50_000))}
	for _, name := range strings.Split("abcdefghijklmnopqrstuvwxyz", "") {
		for _, folder := range strings.Split("0123456789", "") {
			files = append(files, file(folder+"/"+name+".txt", "text"))
		}
	}
	huge := build(t, api.Submission{Files: files})
	flood := build(t, api.Submission{Files: []api.File{file("P.cs", `Console.Write(new string('y', 1 << 20));`)}, Run: &api.Run{}})

	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("builds/" + huge.ID)
		b.await(`document.querySelector('mark')?.textContent === 'faraway'`)
		b.press("Show lines 6 to")
		b.await(`document.querySelector('[data-line="205"]')`)
		if chars, elements := len(b.text()), eval[int](b, `document.querySelectorAll('*').length`); chars > 20_000 || elements > 3000 {
			t.Errorf("%d characters in %d elements", chars, elements)
		}
		b.press("Show the whole line")
		b.await(`document.querySelector('[data-line="1"] code').textContent.length > 1 << 20 && document.querySelector('mark').textContent === 'faraway'`)
		b.visit("builds/" + flood.ID)
		b.shows("characters are not shown")
		b.press("Show all")
		b.await(`document.querySelector('.output').textContent === ` + quoted(flood.Run.Stdout))
	})
}
