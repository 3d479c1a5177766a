package browser_test

import (
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestBackFindsTheWholeFormAndTheBuildShowsItsOptions(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("new")
		b.fill("[name=path]", "Warns.cs")
		b.fill("textarea", "int unused;")
		b.focus("[name=strict]")
		b.keys(" ")
		var addresses [2]string
		for i := range addresses {
			b.focus("textarea")
			b.keys(controlKey + enterKey)
			b.shows("error CS0168", "Warns.cs:1:5")
			b.showsIn(".facts", "warnings as errors")
			addresses[i] = eval[string](b, `location.hash`)
			b.navigate(`history.back()`)
		}
		if addresses[0] == addresses[1] {
			t.Error("building again made no new build")
		}
	})
}

func TestARetryAfterALostAnswerMakesNoSecondBuild(t *testing.T) {
	inTurn(t, func(t *testing.T, b *tab) {
		var answers atomic.Int32
		b.behindProxy("POST /v1/builds", func(*http.Response) error {
			if answers.Add(1) <= 3 {
				return io.ErrUnexpectedEOF
			}
			return nil
		})
		token := newTenant(t, buildgate.ScopeRead, buildgate.ScopeBuild)
		try := func(code string, builds int) {
			t.Helper()
			if code != "" {
				b.fill("textarea", code)
			}
			b.focus("textarea")
			b.keys(controlKey + enterKey)
			b.await(`location.hash !== '#/new' || document.querySelector('.primary:enabled') && document.body.innerText.includes('HTTP 502')`)
			if list := gatetest.Decode[api.BuildList](caller(t, token).Do("GET /v1/builds", nil), http.StatusOK); len(list.Builds) != builds {
				t.Fatalf("%d builds, want %d", len(list.Builds), builds)
			}
		}
		b.open("new", "HTTP 502")
		b.signIn(token)
		try("class First { }", 1)
		try("", 1)
		try("class Edited { }", 2)
		b.reload()
		try("", 2)
		b.shows("class Edited")
	})
}

func TestADraftGoesWithItsTokenAndAReaderIsToldBeforeTyping(t *testing.T) {
	inTurn(t, func(t *testing.T, b *tab) {
		b.open("new", "HTTP 401")
		b.signIn(newTenant(t, buildgate.ScopeRead, buildgate.ScopeBuild))
		b.fill("textarea", "// confidential")
		b.lacks("can only read")
		b.shows("Run it (needs the scope “run”)")
		b.await(`document.querySelector('[name=run]').disabled && !document.querySelector('.primary').disabled`)

		reader := newTenant(t, buildgate.ScopeRead)
		b.visit("builds")
		b.signIn(reader)
		b.press("New build")
		b.shows("This token can only read")
		if kept := eval[string](b, `document.querySelector('textarea').value + JSON.stringify(sessionStorage)`); strings.Contains(kept, "confidential") {
			t.Errorf("the next tenant finds %s", kept)
		}
		b.await(`document.querySelector('.primary').disabled`)
	})
}
