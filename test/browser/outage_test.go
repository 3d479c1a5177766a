package browser_test

import (
	"syscall"
	"testing"
)

const noBanner = `document.querySelector('#trouble').hidden`

// watchingAProgram returns a tab of each browser, on the page of a program that is printing.
func watchingAProgram(t *testing.T) []*tab {
	t.Helper()
	tabs, running := everyBrowser(t), start(t, talking())
	for _, b := range tabs {
		b.openSignedIn("builds/" + running.ID)
		b.shows("één <1>")
	}
	return tabs
}

func TestARunningBuildsPageWarnsWhileTheAPIIsDownAndThenGoesOn(t *testing.T) {
	tabs := watchingAProgram(t)
	func() {
		service().API.Stop(syscall.SIGKILL)
		defer service().WaitReady()
		defer service().API.Restart()
		for _, b := range tabs {
			b.shows("cannot be reached")
		}
	}()
	for _, b := range tabs {
		b.await(noBanner)
		b.countsOn()
		b.showsIn("h1", "running")
	}
}

func TestAPausedAPIIsWarnedOfInSightOnAScrolledPage(t *testing.T) {
	tabs := watchingAProgram(t)
	service().API.Signal(syscall.SIGSTOP)
	defer service().API.Signal(syscall.SIGCONT)
	for _, b := range tabs {
		b.resize(800, 300)
		b.showsIn("#trouble", "not answering", "This page is as it was at")
		b.await(`(scrollTo(0, 300), scrollY > 200)`)
		if !eval[bool](b, `document.elementFromPoint(400, 10).id === 'trouble'`) {
			t.Errorf("in %s the warning is out of sight", b.session.browser)
		}
	}
	service().API.Signal(syscall.SIGCONT)
	for _, b := range tabs {
		b.await(noBanner)
	}
}
