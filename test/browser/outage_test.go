package browser_test

import (
	"syscall"
	"testing"
)

const noBanner = `document.querySelector('#trouble').hidden`

func TestARunningBuildsPageWarnsWhileTheAPIIsDownAndThenGoesOn(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("builds/" + start(t, talking()).ID)
		b.shows("één <1>")
		func() {
			service().API.Stop(syscall.SIGKILL)
			defer service().WaitReady()
			defer service().API.Restart()
			b.shows("cannot be reached")
		}()
		b.await(noBanner)
		b.countsOn()
		b.showsIn("h1", "running")
	})
}

func TestAPausedAPIIsWarnedOfInSightOnAScrolledPage(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.resize(800, 300)
		b.openSignedIn("builds/" + start(t, talking()).ID)
		b.shows("één <1>")
		b.await(`(scrollTo(0, 300), scrollY > 200)`)

		service().API.Signal(syscall.SIGSTOP)
		defer service().API.Signal(syscall.SIGCONT)
		b.showsIn("#trouble", "not answering", "This page is as it was at")
		if !eval[bool](b, `scrollY > 200 && document.elementFromPoint(400, 10).id === 'trouble'`) {
			t.Error("the warning is out of sight")
		}
		service().API.Signal(syscall.SIGCONT)
		b.await(noBanner)
	})
}
