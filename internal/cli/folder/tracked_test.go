package folder_test

import (
	"os/exec"
	"testing"
)

func TestAFileThatGitTracksIsTakenThoughItIsIgnored(t *testing.T) {
	for _, version := range []string{"2", "4"} {
		root := tree(t, ".gitignore=out/\n*.log\n", "A.cs", "kept.log", "lost.log", "out/deep/kept.txt", "out/deep/lost.txt", "out/lost.txt")
		for _, args := range [][]string{{"init", "-q"}, {"add", "-f", "kept.log", "out/deep/kept.txt"}, {"update-index", "--index-version", version}} {
			if said, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", root}, args...)...).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, said)
			}
		}
		_, names := read(t, root)
		wantNames(t, names, ".gitignore", "A.cs", "kept.log", "out/deep/kept.txt")
	}
}

func TestATrackedFixtureIsNoSecret(t *testing.T) {
	root := tree(t, "a.go", "fixtures/kept.env", "fixtures/own.env", "tracked.env")
	for _, args := range [][]string{{"init", "-q"}, {"add", "fixtures/kept.env", "tracked.env"}} {
		if said, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", root}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
	}
	_, names := read(t, root)
	wantNames(t, names, "a.go", "fixtures/kept.env")
}
