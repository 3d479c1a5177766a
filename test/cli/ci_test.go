package cli_test

import (
	"os"
	"os/exec"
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
	u = u.with("RUNNER_TEMP="+temp, "GITHUB_ACTION_PATH="+gatetest.Root(t),
		"GITHUB_PATH="+filepath.Join(temp, "job-path"), "GITHUB_ENV="+filepath.Join(temp, "job-env"),
		"INPUT_PATH=.", "INPUT_CHANGED_SINCE=", "INPUT_ARGS=", "INPUT_SARIF_FILE=")
	step := func(code int, name string, inputs ...string) string {
		t.Helper()
		out, said := u.start(u.with(inputs...).command(filepath.Join(gatetest.Root(t), "scripts/action.sh"), name)).exits(code)
		return out + said
	}
	for _, name := range []string{"GOMODCACHE", "GOCACHE"} { // so that nothing is fetched, or compiled again
		value, err := exec.Command("go", "env", name).Output()
		must(t, err)
		u = u.with(name + "=" + strings.TrimSpace(string(value)))
	}
	step(0, "install", "GATE_URL=http://127.0.0.1:1", "GOOS=windows", "GOFLAGS=-mod=vendor")
	if left, _ := filepath.Glob(filepath.Join(temp, "job-*")); len(left) > 0 {
		t.Errorf("the action changed the job for its later steps: %q", left)
	}
	old := t.TempDir()
	must(t, os.WriteFile(filepath.Join(old, "go"), []byte("#!/bin/sh\necho go version go1.20.14 linux/amd64\n"), 0o755))
	contains(t, step(2, "install", "PATH="+old+":"+os.Getenv("PATH")), "needs Go 1.21 or later")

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
	if strings.Contains(u.read("action.yml"), "uses:") {
		t.Error("another action, such as setup-go, would change the job for its later steps")
	}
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
