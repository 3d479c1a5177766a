package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

// watching is a `gate build --watch` that prints to a file.
type watching struct {
	*process
	u      user
	log    string
	rounds int
}

func (u user) watch(log string, paths ...string) *watching {
	u.t.Helper()
	file, err := os.Create(filepath.Join(u.dir, log))
	must(u.t, err)
	defer func() { _ = file.Close() }()
	cmd := u.command("gate", append([]string{"build", "--watch"}, paths...)...)
	cmd.Stdout, cmd.Stderr = file, file
	return &watching{process: u.start(cmd), u: u, log: log}
}

// next waits for the next round, which must print this.
func (w *watching) next(want string) {
	w.t.Helper()
	var rounds []string
	gatetest.Eventually(w.t, patience, "a round with "+want, func() bool {
		rounds = strings.Split(w.u.read(w.log), "gate: watching for changes\n")
		return len(rounds) > w.rounds+1
	})
	contains(w.t, rounds[w.rounds], want)
	w.rounds++
}

// save writes as a careful editor does: elsewhere, and then a rename.
func (u user) save(name, content string) {
	u.t.Helper()
	u.write("saving", content)
	must(u.t, os.MkdirAll(filepath.Dir(filepath.Join(u.dir, name)), 0o750))
	must(u.t, os.Rename(filepath.Join(u.dir, "saving"), filepath.Join(u.dir, name)))
}

func TestWatchBuildsEachChangeOfAFolderAndLeavesNothing(t *testing.T) {
	u := keepingWarm(embedded(t))
	u.write("app/go.mod", "module example.com/app\n\ngo 1.22\n")
	u.write("app/.gitignore", "out/\n*.log\n")
	u.write("app/main.go", goodGo)
	w := u.watch("app/verdicts.txt", "app")
	w.next("PASSED")
	sandboxes := strings.Join(u.containers(), " ")

	// None of these is a change. If one were, the next round would be one that passes.
	u.write("app/out/made.go", brokenGo)
	u.write("app/run.log", "noise")
	u.save("app/main.go", goodGo)
	// The watch has time to look while another build runs.
	u.with("GATE_KEEP_WARM=").gate(0, "build", "main.go")

	u.save("app/main.go", brokenGo)
	w.next("undefined: nothing")
	u.save("app/main.go", goodGo)
	w.next("PASSED")
	u.save("app/new/deep/deep.go", "package deep\n\nvar _ = first\n")
	w.next("undefined: first")
	u.save("app/new/deep/deep.go", "package deep\n\nvar _ = second\n")
	w.next("undefined: second")
	if now := strings.Join(u.containers(), " "); now != sandboxes || now == "" {
		t.Errorf("the sandboxes were %q, and are %q", sandboxes, now)
	}
	must(t, w.Process.Signal(os.Interrupt))
	w.exits(130)
	u.leftNothing()
	u.leftNoSocket()
}

func TestWatchFollowsANamedFileThatGoesAndComesBack(t *testing.T) {
	u := embedded(t)
	u.write("main.go", goodGo)
	w := u.watch("verdicts.txt", "main.go")
	w.next("PASSED")
	must(t, os.Remove(filepath.Join(u.dir, "main.go")))
	w.next("no such file")
	u.save("main.go", brokenGo)
	w.next("undefined: nothing")
	must(t, w.Process.Signal(os.Interrupt))
	w.exits(130)
}

func TestWatchEndsWhenNobodyReads(t *testing.T) {
	u := embedded(t)
	u.write("main.go", goodGo)
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	defer func() { _ = writer.Close() }()
	cmd := u.command("gate", "build", "main.go", "--watch")
	cmd.Stdout = writer
	if _, said := u.start(cmd).exits(130); said != "" {
		t.Errorf("it said %q", said)
	}
}

func TestWatchEndsAtOnceIfItCannotBegin(t *testing.T) {
	u := offline(t)
	u.write("main.go", goodGo)
	for args, want := range map[string]string{
		"--request -": "--watch needs", "gone/gone.go": "no such file", "main.go --memory-mb 99999": "--memory-mb is",
	} {
		_, said := u.gate(2, strings.Fields("build --watch "+args)...)
		contains(t, said, want)
	}
	_, said := u.gate(3, "build", "--watch", "main.go")
	contains(t, said, "no-engine")
}
