// Package browser_test drives the dashboard of a real service in real Chromium.
package browser_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// patience bounds a hang. It says nothing about speed.
const patience = 2 * time.Minute

var (
	scope   = new(gatetest.Scope)
	service = sync.OnceValue(func() *gatetest.Stack {
		return gatetest.Start(scope, gatetest.Options{WorkerEnv: gatetest.SmallWorker()})
	})
	browser = sync.OnceValue(startBrowser)
)

func TestMain(m *testing.M) {
	defer scope.Close()
	m.Run()
}

func startBrowser() context.Context {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // as root it will not start with one
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if path, err := exec.LookPath("chromium"); err == nil { // else chromedp looks in the usual places
		options = append(options, chromedp.ExecPath(path))
	}
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	scope.Cleanup(release)
	ctx, quit := chromedp.NewContext(allocator)
	scope.Cleanup(quit)
	if err := chromedp.Do(ctx); err != nil {
		scope.Fatalf("starting Chromium: %v", err)
	}
	return ctx
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func gate(t *testing.T) *client.Client {
	t.Helper()
	gatetest.SkipShort(t)
	c, err := client.New(service().URL, service().Token)
	must(t, err)
	return c
}

func build(t *testing.T, submission api.Submission) api.Build {
	t.Helper()
	build, err := gate(t).Build(t.Context(), submission)
	must(t, err)
	return build
}

func file(path, content string) api.File { return api.NewFile(path, []byte(content), "") }

// tab is one tab of the browser.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// openTab opens the dashboard at a page. The test fails on any console message that has none of the expected texts.
func openTab(t *testing.T, page string, expected ...string) tab {
	t.Helper()
	gatetest.SkipShort(t)
	ctx, closeTab := chromedp.NewContext(browser())
	must(t, chromedp.Do(ctx))
	messages := chromedp.Console(ctx)
	var listening sync.WaitGroup
	listening.Go(func() {
		for message, err := range messages {
			isExpected := slices.ContainsFunc(expected, func(text string) bool { return strings.Contains(message.Text, text) })
			if err == nil && message.Type != chromedp.ConsoleDebug && !isExpected {
				t.Errorf("console: %v (%s)", message, message.URL)
			}
		}
	})
	t.Cleanup(func() { closeTab(); listening.Wait() })
	b := tab{t, ctx}
	b.do(chromedp.Navigate(service().URL + "/#/" + page))
	return b
}

// signedIn opens a page, and signs in from the keyboard.
func signedIn(t *testing.T, page string, expected ...string) tab {
	t.Helper()
	b := openTab(t, page, expected...)
	b.signIn(service().Token)
	b.await(`!document.querySelector('nav').hidden`)
	return b
}

func (b tab) signIn(token string) {
	b.t.Helper()
	b.await(`document.activeElement.id === 'token'`)
	b.do(chromedp.KeyEvent(token + kb.Enter))
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	must(b.t, chromedp.Do(ctx, steps...))
}

func eval[T any](b tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	must(b.t, err)
	return value
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // a string always can be
	return string(encoded)
}

func (b tab) text() string { return eval[string](b, `document.body.innerText`) }

func (b tab) await(condition string) {
	b.t.Helper()
	for deadline := time.Now().Add(patience); !eval[bool](b, "Boolean("+condition+")"); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) || b.t.Failed() {
			b.t.Fatalf("waited for %s on:\n%.3000s", condition, b.text())
		}
	}
}

func (b tab) shows(texts ...string) {
	b.t.Helper()
	for _, text := range texts {
		b.await(`document.body.innerText.includes(` + quoted(text) + `)`)
	}
}

func (b tab) visit(page string) {
	b.t.Helper()
	eval[bool](b, `new Promise(done => { addEventListener('hashchange', () => done(true)); location.hash = `+quoted("#/"+page)+` })`)
}

// press moves with the Tab key to the control whose text starts so, and presses Enter.
func (b tab) press(label string) {
	b.t.Helper()
	b.shows(label)
	for range 300 {
		b.do(chromedp.KeyEvent(kb.Tab))
		if eval[bool](b, fmt.Sprintf(`document.activeElement.matches('a, button, summary') && document.activeElement.innerText.startsWith(%s)`, quoted(label))) {
			b.do(chromedp.KeyEvent(kb.Enter))
			return
		}
	}
	b.t.Fatalf("the keyboard cannot reach %q", label)
}
