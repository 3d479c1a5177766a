package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

// takes copies files of this checkout into the user's folder.
func (u user) takes(names ...string) {
	for _, name := range names {
		path := filepath.Join(gatetest.Root(u.t), name)
		content, err := os.ReadFile(path)
		must(u.t, err)
		info, err := os.Stat(path)
		must(u.t, err)
		u.write(name, string(content))
		must(u.t, os.Chmod(filepath.Join(u.dir, name), info.Mode()))
	}
}

// commitsThroughTheHook uses the manual's configuration, with a local clone in place of the published repository.
func (u user) commitsThroughTheHook() {
	t, hooks := u.t, u
	hooks.dir = t.TempDir()
	hooks.takes(".pre-commit-hooks.yaml", "scripts/pre-commit.sh")
	config := regexp.MustCompile(`repo: .*\n\s*rev: .*`).ReplaceAllLiteralString(blocksOf(t, "ci.md")["yaml"][0],
		"repo: "+hooks.dir+"\n    rev: "+hooks.committing().git("rev-parse", "HEAD"))
	u = u.with("PRE_COMMIT_HOME=" + t.TempDir())
	u.write(".pre-commit-config.yaml", config)
	u.start(u.command("pre-commit", "install")).exits(0)
	commit := func(code int, wants ...string) {
		t.Helper()
		u.git("add", "--all")
		out, said := u.start(u.command("git", "commit", "--message", "Change")).exits(code)
		contains(t, out+said, wants...)
	}
	commit(0, "buildgate", "Passed")

	cart := u.read("src/Lib/Cart.cs")
	u.write("src/Lib/Cart.cs", cart+"class Till { int unused; }\n")
	commit(1, "building src/Lib/Lib.csproj", "src/Lib/Cart.cs:7:18: error CS0169")
	u.write("src/Lib/Cart.cs", cart+"// Alone, this file would not build.\n")
	commit(0, "Passed")
	u.git("rm", "--quiet", "src/Lib/Price.cs")
	commit(1, "error CS0246")
}

// runsTheAction stands in for GitHub's runner, which gives each input to the script as a variable.
func (u user) runsTheAction() {
	t, temp := u.t, u.t.TempDir()
	u = u.with("RUNNER_TEMP="+temp, "GITHUB_ACTION_PATH="+gatetest.Root(t), "GITHUB_PATH="+filepath.Join(temp, "path"),
		"INPUT_PATH=.", "INPUT_CHANGED_SINCE=", "INPUT_ARGS=", "INPUT_SARIF_FILE=")
	step := func(code int, name string, inputs ...string) string {
		t.Helper()
		out, said := u.start(u.with(inputs...).command(filepath.Join(gatetest.Root(t), "scripts/action.sh"), name)).exits(code)
		return out + said
	}
	step(0, "install", "GATE_URL=http://127.0.0.1:1")
	installed, err := os.ReadFile(filepath.Join(temp, "path"))
	must(t, err)
	u.start(u.command(filepath.Join(strings.TrimSpace(string(installed)), "gate"), "--version")).exits(0)

	contains(t, step(0, "build", "INPUT_CHANGED_SINCE=HEAD"), "nothing is built")
	contains(t, step(2, "build", "INPUT_CHANGED_SINCE=origin/gone"), "fetch-depth")
	u.write("src/App/New Lamp.cs", broken)
	u.git("add", ".")
	u.git("commit", "--quiet", "--message", "Break")
	contains(t, step(1, "build", "INPUT_CHANGED_SINCE=HEAD~1", "INPUT_ARGS=--exclude *.png\n--all-errors\n"),
		"building src/App/App.csproj\n", "::error title=buildgate CS0103,file=src/App/New Lamp.cs,line=1,")
	step(1, "build", "INPUT_PATH=src/App/App.csproj", "INPUT_SARIF_FILE=out/build.sarif")
	contains(t, u.read("out/build.sarif"), `"uri": "src/App/New%20Lamp.cs"`)
}

// actionlint reads an action's inputs and metadata, but not its steps. So those are also checked as a workflow's.
func TestTheActionAndTheManualsWorkflowPassActionlint(t *testing.T) {
	gatetest.SkipShort(t)
	u := offline(t)
	u.takes("action.yml")
	u.write(".github/workflows/manual.yml", strings.Replace(blocksOf(t, "ci.md")["yaml"][1], "buildgate/buildgate@main", "./", 1))

	indented := strings.ReplaceAll(u.read("action.yml"), "\n", "\n    ")
	parts := regexp.MustCompile(`(?s)\n(    inputs:.*)\n    runs:.*\n      steps:(.*)`).FindStringSubmatch(indented)
	inputs := strings.ReplaceAll(parts[1], "default:", "type: string\n        default:")
	u.write(".github/workflows/steps.yml", "on:\n  workflow_call:\n"+inputs+"\njobs:\n  steps:\n    runs-on: ubuntu-latest\n    steps:"+parts[2])
	u = u.committing()
	u.start(u.command("actionlint")).exits(0)

	u.write("action.yml", strings.Replace(u.read("action.yml"), "  changed-since:", "  since:", 1))
	out, _ := u.start(u.command("actionlint")).exits(1)
	contains(t, out, `"changed-since" is not defined`)
}
