package browser_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// WebDriver's characters for keys.
const (
	tabKey     = "\uE004"
	enterKey   = "\uE007"
	controlKey = "\uE009"
)

// tab is one tab of a browser. The newest is in front, and a hidden one does not poll.
type tab struct {
	t       *testing.T
	session *session
	id      string
	// origin is where the dashboard is opened: the service, unless a test puts a proxy here.
	origin string
	// expected holds texts. The test fails on any complaint of the browser's that has none of them.
	expected []string
}

func newTab(t *testing.T, s *session) *tab {
	t.Helper()
	var created struct{ Context string }
	must(t, s.call("browsingContext.create", object{"type": "tab"}, &created))
	b := &tab{t: t, session: s, id: created.Context, origin: service().URL}
	t.Cleanup(func() {
		b.do("browsingContext.close", object{})
		b.checkComplaints()
	})
	b.resize(1280, 900)
	return b
}

func (b *tab) checkComplaints() {
	b.t.Helper()
	for _, complaint := range b.session.takeComplaints() {
		if !slices.ContainsFunc(b.expected, func(text string) bool { return strings.Contains(complaint, text) }) {
			b.t.Errorf("%s says: %s", b.session.browser, complaint)
		}
	}
}

func (b *tab) do(method string, params object) {
	b.t.Helper()
	params["context"] = b.id
	must(b.t, b.session.call(method, params, nil))
}

// open loads the dashboard at a page, and adds to the complaints that are expected.
func (b *tab) open(page string, expected ...string) {
	b.t.Helper()
	b.expected = append(b.expected, expected...)
	b.do("browsingContext.navigate", object{"url": b.origin + "/#/" + page, "wait": "complete"})
}

// openSignedIn opens a page, and signs in from the keyboard.
func (b *tab) openSignedIn(page string, expected ...string) {
	b.t.Helper()
	b.open(page, expected...)
	b.signIn(service().Token)
	b.await(`!document.querySelector('nav').hidden`)
}

func (b *tab) signIn(token string) {
	b.t.Helper()
	b.await(`document.activeElement.id === 'token'`)
	b.fill("#token", token)
	b.keys(enterKey)
}

func (b *tab) reload() {
	b.t.Helper()
	b.do("browsingContext.reload", object{"wait": "complete"})
}

func (b *tab) resize(width, height int) {
	b.t.Helper()
	b.do("browsingContext.setViewport", object{"viewport": object{"width": width, "height": height}})
}

// keys types. Control stays down until the end.
func (b *tab) keys(text string) {
	b.t.Helper()
	var strokes, last []object
	for _, key := range strings.Split(text, "") {
		down, up := object{"type": "keyDown", "value": key}, object{"type": "keyUp", "value": key}
		if key == controlKey {
			strokes, last = append(strokes, down), append(last, up)
		} else {
			strokes = append(strokes, down, up)
		}
	}
	b.do("input.performActions", object{"actions": []object{{"type": "key", "id": "keyboard", "actions": append(strokes, last...)}}})
}

func (b *tab) focus(selector string) {
	b.t.Helper()
	b.await(fmt.Sprintf(`document.querySelector(%[1]s)?.focus() ?? document.activeElement.matches(%[1]s)`, quoted(selector)))
}

// fill pastes text over what a field holds.
func (b *tab) fill(selector, text string) {
	b.t.Helper()
	b.focus(selector)
	eval[bool](b, `document.activeElement.select(), document.execCommand('insertText', false, `+quoted(text)+`)`)
}

// eval awaits an expression whose value is JSON.
func eval[T any](b *tab, expression string) (value T) {
	b.t.Helper()
	var answer struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Text string }
	}
	must(b.t, b.session.call("script.evaluate", object{
		"expression": "Promise.resolve((" + expression + ")).then(JSON.stringify)", "target": object{"context": b.id}, "awaitPromise": true,
	}, &answer))
	if answer.ExceptionDetails != nil {
		b.t.Fatalf("%s: %s", expression, answer.ExceptionDetails.Text)
	}
	must(b.t, json.Unmarshal([]byte(answer.Result.Value), &value))
	return value
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string always can be
	return string(encoded)
}

func (b *tab) text() string { return eval[string](b, `document.body.innerText`) }

func (b *tab) await(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !eval[bool](b, "Boolean("+condition+")"); time.Sleep(50 * time.Millisecond) {
		if b.checkComplaints(); time.Now().After(deadline) || b.t.Failed() {
			b.t.Fatalf("%s waited for %s on:\n%.3000s", b.session.browser, condition, b.text())
		}
	}
}

func (b *tab) shows(texts ...string) {
	b.t.Helper()
	b.showsIn("body", texts...)
}

// showsIn waits until each text is in one of the elements that match.
func (b *tab) showsIn(selector string, texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.await(fmt.Sprintf(`[...document.querySelectorAll(%s)].some(e => e.innerText.includes(%s))`, quoted(selector), quoted(text)))
	}
}

// lacks looks once, so the page must have been waited for.
func (b *tab) lacks(text string) {
	b.t.Helper()
	if page := b.text(); strings.Contains(page, text) {
		b.t.Errorf("%q is on:\n%.3000s", text, page)
	}
}

func (b *tab) visit(page string) {
	b.t.Helper()
	b.navigate(`location.hash = ` + quoted("#/"+page))
}

func (b *tab) navigate(statement string) {
	b.t.Helper()
	eval[bool](b, `new Promise(done => { addEventListener('hashchange', () => done(true)); `+statement+` })`)
}

// press moves with the Tab key to the control whose text starts so, and presses Enter. It starts from the top of the
// page, since past the end the keyboard goes to the browser's own controls.
func (b *tab) press(label string) {
	b.t.Helper()
	isIt := `(e => e.matches('a, button, summary') && e.innerText.startsWith(` + quoted(label) + `))`
	b.await(`[...document.querySelectorAll('a, button, summary')].some(` + isIt + `)`)
	b.focus("#skip")
	for range 300 {
		b.keys(tabKey)
		if eval[bool](b, isIt+`(document.activeElement)`) {
			b.keys(enterKey)
			return
		}
	}
	b.t.Fatalf("the keyboard cannot reach %q", label)
}

func (b *tab) fitsANarrowScreen() {
	b.t.Helper()
	b.resize(360, 740)
	if over := eval[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`); over > 0 {
		b.t.Errorf("%s is %d pixels too wide", eval[string](b, `location.hash`), over)
	}
}
