package browser_test

import (
	"io"
	"net/http"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate"
)

func (b *tab) paste(path, code string) {
	b.t.Helper()
	b.fill("[name=path]", path)
	b.fill("[name=code]", code)
}

func (b *tab) send() {
	b.t.Helper()
	b.focus("[name=code]")
	b.keys(controlKey + enterKey)
}

func (b *tab) addCase(given, expected string) {
	b.t.Helper()
	b.press("Add a case")
	b.fill(".case:last-child [name^=given]", given)
	b.fill(".case:last-child [name^=expected]", expected)
}

func TestANewBuildTakesInputAndCases(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("new")
		b.paste("main.py", "print(int(input()) * 2)")
		b.fill("[name=stdin]", "21")
		b.send()
		b.shows("The program exited with 0")
		b.showsIn(".output", "42")

		b.navigate(`history.back()`)
		b.addCase("0", "dropped")
		b.addCase("1", "2")
		b.addCase("2", "classified")
		b.focus(".case:last-child [name^=hidden]")
		b.keys(" ")
		b.press("Remove")
		b.reload()
		b.shows("Case 2", "Expected output")
		b.fitsANarrowScreen()
		b.send()
		b.shows("1 of 2 cases passed", "The case is hidden")
		b.lacks("classified")
	})
}

func TestANewBuildCallsAFunctionWithTheNumbersAsTyped(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("new")
		b.paste("main.py", "def show(a, b): return f'{a} {b}'")
		b.fill("[name=call]", "show")
		b.send()
		b.shows("Add a case to call the function with")
		b.addCase("[2.0, 12345678901234567890123]", "2.0 12345678901234567890123")
		b.shows("Arguments, as a JSON list")
		b.send()
		b.shows("The expected value of case 1 is not JSON")
		b.fill("[name^=expected]", `"2.0 12345678901234567890123"`)
		b.send()
		b.shows("1 of 1 case passed")
	})
}

func TestANewBuildOffersAndSendsOnlyItsLanguagesOptions(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("new")
		b.paste("A.cs", "class A { }")
		b.fill("[name=framework]", "net10.0")
		b.lacks("Macros")
		b.send()
		b.showsIn(".facts", "framework: net10.0")

		b.navigate(`history.back()`)
		b.paste("main.cpp", "")
		b.shows("Standard", "Macros")
		b.paste("main.py", "n: int = 'text'")
		b.lacks("Framework")
		b.focus("[name=script_depth]")
		b.keys("types")
		b.send()
		b.showsIn(".facts", "type check", "python")
		b.showsIn("h1", "failed")
	})
}

func TestBuildSaysThatItWaitsForAFrozenAPI(t *testing.T) {
	tabs := everyBrowser(t)
	for _, b := range tabs {
		b.openSignedIn("new")
	}
	service().API.Signal(syscall.SIGSTOP)
	defer service().API.Signal(syscall.SIGCONT)
	for _, b := range tabs {
		b.send()
		b.showsIn(".primary", "Sending…")
	}
	for _, b := range tabs {
		b.showsIn("#trouble", "not answering")
	}
	service().API.Signal(syscall.SIGCONT)
	for _, b := range tabs {
		b.shows("CS0266")
		b.await(noBanner)
	}
}

func TestARevokedTokenLeadsToSignInAndItsTenantFindsTheDraft(t *testing.T) {
	inTurn(t, func(t *testing.T, b *tab) {
		renew := func() string { return newTokenOf(t, b.session.browser, buildgate.ScopeRead, buildgate.ScopeBuild) }
		b.open("new", "HTTP 401")
		b.signIn(renew())
		b.paste("Kept.cs", "class Kept { }")
		second := renew()
		b.send()
		b.signIn(second)
		b.send()
		b.shows("passed", "class Kept")
	})
}

func TestAFailedCancelLeavesNoWarningOnceOneGetsThrough(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		var tries atomic.Int32
		b.behindProxy("/cancel", func(*http.Response) error {
			tries.Add(1)
			return io.ErrUnexpectedEOF
		})
		b.openSignedIn("builds/"+start(t, talking()).ID, "HTTP 502")
		b.shows("één <1>")
		// The first press never reaches the gate, and the answer to the second is lost.
		eval[bool](b, `(real => (fetch = (path, options) => path.endsWith('/cancel') ? (fetch = real, Promise.reject(new TypeError())) : real(path, options), true))(fetch)`)
		b.press("Cancel")
		b.shows("The cancel did not get through")
		b.await(noBanner)
		b.press("Cancel")
		b.shows("The program was cancelled", "building and running")
		b.lacks("did not get through")
		if b.await(noBanner); tries.Load() != 1 {
			t.Errorf("%d cancels reached the gate", tries.Load())
		}
	})
}
