package browser_test

import (
	"testing"

	"github.com/buildgate/buildgate/api"
)

// talking is a program that prints "één" with a pause inside a character, then counts, and does not end.
func talking() api.Submission {
	return api.Submission{Run: &api.Run{TimeoutMS: 2 * patience.Milliseconds()}, Files: []api.File{file("P.cs", `
var raw = Console.OpenStandardOutput();
raw.Write([0xC3, 0xA9, 0xC3]); Thread.Sleep(200); raw.Write([0xA9, (byte)'n']);
for (var i = 1; ; i++) { Console.Write($" <{i}>"); Thread.Sleep(200); }`)}}
}

func TestAProgramsOutputIsLiveAndOutlastsACancel(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("builds/" + start(t, talking()).ID)
		b.shows("The program is running", "één <1> <2>")
		b.press("Cancel")
		b.shows("The program was cancelled", "één <1> <2>")
		b.reload()
		b.shows("The program was cancelled", "één <1> <2>")
		b.lacks("printed nothing")
	})
}

func TestAProgramThatTimedOutIsNotSaidToHaveExited(t *testing.T) {
	slow := talking()
	slow.Run.TimeoutMS = 100
	timedOut := build(t, slow)
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("builds/" + timedOut.ID)
		b.shows("The program ran out of time")
		b.lacks("exited with")
	})
}
