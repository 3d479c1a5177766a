package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestBothCoordinatorsGoFromDriftToGreenAlike(t *testing.T) {
	u := remote(t)
	u.dir = gatetest.Root(t)
	inGo, _ := u.start(u.command("go", "run", "./examples/go", "examples/shop")).exits(0)
	inPython, _ := u.start(u.command("env", "PYTHONPATH=clients/python/src", "gate-python", "examples/python/coordinator.py", "examples/shop")).exits(0)
	contains(t, inGo, "round 1: failed, errors: 2", "to pricing-agent:", "CS0738", "to checkout-agent:", "CS1061", "round 2: passed")
	if inGo != inPython || strings.Contains(inGo, "to design-agent") {
		t.Errorf("Go:\n%s\nPython:\n%s", inGo, inPython)
	}
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")

// blocksOf returns a page's fenced blocks, by their language.
func blocksOf(t *testing.T, page string) map[string][]string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(gatetest.Root(t), "docs", page))
	must(t, err)
	blocks := map[string][]string{}
	for _, block := range fenced.FindAllStringSubmatch(string(text), -1) {
		blocks[block[1]] = append(blocks[block[1]], block[2])
	}
	return blocks
}

// follows runs a page's sh blocks in one shell, which stops at an error. It returns what they print, and its text blocks.
func (u user) follows(page string) (printed string, shown []string) {
	u.t.Helper()
	blocks := blocksOf(u.t, page)
	if len(blocks["sh"]) == 0 || len(blocks["text"]) == 0 {
		u.t.Fatal("the page has no commands, or no output")
	}
	printed, _ = u.start(u.command("bash", "-euo", "pipefail", "-c", "exec 2>&1\n"+strings.Join(blocks["sh"], ""))).exits(0)
	return printed, blocks["text"]
}

func TestTheManualsCommandsPrintWhatItSays(t *testing.T) {
	for _, page := range []string{"coordinators.md", "batches.md"} {
		t.Run(page, func(t *testing.T) {
			u := remote(t)
			must(t, os.Symlink(filepath.Join(gatetest.Root(t), "examples"), filepath.Join(u.dir, "examples")))
			printed, shown := u.follows(page)
			contains(t, printed, shown...)
		})
	}
}
