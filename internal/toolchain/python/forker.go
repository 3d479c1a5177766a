package python

import (
	"path"
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// forkerEnv has the interpreter import the image's sitecustomize.py, which is the forker.
var forkerEnv = []string{"PYTHONPATH=/opt/gate/forker"}

// harmlessVariables cannot make the forker load anything of the submission's.
var harmlessVariables = []string{"ONLINE_JUDGE", "PYTHONHASHSEED", "PYTHONINTMAXSTRDIGITS", "PYTHONUNBUFFERED"}

var (
	importLine = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+\w+|import[ \t][\w, \t]+)`)
	word       = regexp.MustCompile(`\w+`)
)

// forkerOf returns the forker of a command, or nil if a fork could differ from a new interpreter: the command has
// variables that steer imports, or a submitted module could take the place of one that the forker has loaded.
func forkerOf(job *buildgate.Job, command run.Command) *guest.Forker {
	for name := range job.Launch().Env {
		if !slices.Contains(harmlessVariables, name) {
			return nil
		}
	}
	if len(command.Env) > 0 {
		return nil
	}
	var hints []string
	for _, f := range job.Files {
		if name, _ := moduleOf(f.Path); slices.Contains(imageModules, name) {
			return nil
		}
		if path.Ext(f.Path) != ".py" {
			continue
		}
		for _, line := range importLine.FindAll(f.Content, -1) {
			for _, name := range word.FindAllString(string(line), -1) {
				if slices.Contains(standardNames, name) && !slices.Contains(hints, name) {
					hints = append(hints, name)
				}
			}
		}
	}
	return &guest.Forker{Words: len(command.Argv), Env: forkerEnv, Hints: hints}
}
