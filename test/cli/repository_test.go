package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func (u user) git(args ...string) string {
	u.t.Helper()
	out, _ := u.start(u.command("git", args...)).exits(0)
	return strings.TrimSpace(out)
}

// committing returns a user whose folder is a new Git repository, with all that is in it committed.
func (u user) committing() user {
	u = u.with("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com",
		"GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
	u.git("init", "--quiet")
	u.git("add", ".")
	u.git("commit", "--quiet", "--message", "Start")
	return u
}

// inShop returns a user in a new copy of testdata/repository.
func (u user) inShop(t *testing.T) user {
	u.t, u.dir = t, t.TempDir()
	must(t, os.CopyFS(u.dir, os.DirFS("testdata/repository")))
	u.write(".env", "PASSWORD=hunter2\n")
	u.write("docs/tour.png", strings.Repeat("\x89PNG\x00", 1_000_000))
	return u.committing()
}

// showsLines checks a page whose output is shown in part, a line at a time.
func (u user) showsLines(page string) (printed string) {
	u.t.Helper()
	printed, shown := u.follows(page)
	contains(u.t, printed, strings.Split(strings.Join(shown, ""), "\n")...)
	return printed
}

// The parts share a feed, and the sandboxes that are kept warm.
func TestARepositoryAsRealOnesAre_long(t *testing.T) {
	owner := keepingWarm(embedded(t)).with("GATE_FEED_DIR=" + filepath.Join(t.TempDir(), "feed"))
	owner.inShop(t).gate(0, "packages", "add", "src/Lib/Lib.csproj", "--source", gatetest.Packages(t))

	t.Run("from its top", func(t *testing.T) {
		out, notes := owner.inShop(t).gate(0, "build", ".", "--format", "json")
		contains(t, notes, ".env is left out", "docs/tour.png is left out")
		if sources := decode[api.Build](t, out).Evidence.Sources; sources.Submitted != 5 || sources.Compiled != 5 {
			t.Errorf("%+v", sources)
		}
	})
	t.Run("from one project", func(t *testing.T) {
		u := owner.inShop(t)
		u.write("samples/Hello/Program.cs", "not C# at all")
		u.dir = filepath.Join(u.dir, "src/App")
		out, _ := u.gate(0, "build", "App.csproj")
		contains(t, out, "PASSED", "3 of 3")
		u.write("../Lib/Cart.cs", broken)
		out, _ = u.gate(1, "build", "App.csproj")
		contains(t, out, "Lib/Cart.cs:1:40: error CS0103")
	})
	t.Run("projects.md", func(t *testing.T) {
		contains(t, owner.inShop(t).showsLines("projects.md"), "\n12\n")
	})
	t.Run("ci.md", func(t *testing.T) {
		contains(t, owner.inShop(t).showsLines("ci.md"), "exit code 1\n", "\nsrc/App/Till.cs\n")
	})
	t.Run("through pre-commit", func(t *testing.T) { owner.inShop(t).commitsThroughTheHook() })
	t.Run("through the action", func(t *testing.T) { owner.inShop(t).runsTheAction() })
}

func TestASourceInAFolderNamedBinIsNotPassedOver(t *testing.T) {
	u := remote(t)
	u.write("src/Desk.cs", "class Desk { }")
	u.write("src/bin/Lamp.cs", broken)
	out, _ := u.gate(1, "build", ".")
	contains(t, out, "src/bin/Lamp.cs:1:40: error CS0103")
}
