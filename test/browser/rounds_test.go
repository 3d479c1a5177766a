package browser_test

import (
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

func by(author, path, content string) api.File { return api.NewFile(path, []byte(content), author) }

func TestARoundListsWhatChangedWithItsAuthorsAndLeadsToLaterRounds(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		first := build(t, api.Submission{Files: []api.File{
			by("ada", "A.cs", "class A { int M() => nothing; }"), by("bob", "B.cs", "class B { }"),
		}})
		second := build(t, api.Submission{Base: first.ID, Files: []api.File{
			by("ada", "A.cs", "class A { }"), by("bob", "B.cs", `class B { int n = "text"; }`),
		}})
		b.openSignedIn("builds/" + second.ID)
		b.showsIn(".changes[data-tone=failed]", "New (1)", "bob", "B.cs:1:19", "CS0029")
		b.showsIn(".changes[data-tone=passed]", "Fixed (1)", "ada", "A.cs:1:22", "CS0103")

		build(t, api.Submission{Ref: "third-round", Base: second.ID, Files: []api.File{by("cy", "C.cs", "class {")}})
		b.press("third-round")
		b.showsIn(".changes[data-tone=warning]", "Not checked (1)", "bob", "CS0029")
		b.lacks("Fixed")
		b.fitsANarrowScreen()
	})
}

func TestTheRoundsCardFollowsABaseThatEndsAfterItsRound(t *testing.T) {
	inEachBrowser(t, func(t *testing.T, b *tab) {
		base := start(t, talking())
		round := start(t, api.Submission{Base: base.ID, Files: []api.File{file("B.cs", "class B { }")}})
		cancel(t, round)
		b.openSignedIn("builds/" + round.ID)
		b.showsIn(".rounds li:first-child", "running")
		cancel(t, base)
		b.showsIn(".rounds li:first-child", "cancelled")
	})
}

func TestARelatedPlaceLeadsToItsLineFarDownAnotherFile(t *testing.T) {
	crash := build(t, api.Submission{Run: &api.Run{}, Files: []api.File{
		by("ada", "Main.cs", strings.Repeat("\n", 500)+"Thrower.Throw();\nConsole.WriteLine();"),
		by("bob", "Thrower.cs", `static class Thrower { public static void Throw() => throw new Exception("no"); }`),
	}})
	inEachBrowser(t, func(t *testing.T, b *tab) {
		b.openSignedIn("builds/" + crash.ID)
		b.showsIn(".related", "ada")
		b.press("Main.cs:501")
		b.await(`document.activeElement.dataset.line === '501'`)
	})
}
