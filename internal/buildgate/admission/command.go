package admission

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

const commandField = "tests.suite.command"

// tidyCommand refuses what a project's own command would ignore.
func tidyCommand(suite *api.Suite) *api.Refusal {
	switch {
	case suite.Command == nil && suite.Report != "":
		return invalid("tests.suite.report", "needs "+commandField+", which writes it")
	case suite.Command == nil:
		return nil
	case len(suite.Command) == 0 || strings.TrimSpace(suite.Command[0]) == "":
		return invalid(commandField, `is a program and its arguments, such as ["sh", "check.sh"]`)
	case suite.Filter != "" || suite.IncludeIgnored:
		return invalid(commandField, "chooses its own tests, so it does not go with filter or include_ignored")
	case suite.Report == "":
		return checkArguments(commandField, suite.Command)
	}
	globs, refusal := addGlobs("tests.suite.report", nil, []string{suite.Report})
	if refusal == nil {
		suite.Report = globs[0]
	}
	return cmp.Or(refusal, checkArguments(commandField, suite.Command))
}

// withCommand counts a project's own command as build logic. Nothing says what steers it, so every file may that is no
// source, and so may a source that it names.
func (d *draft) withCommand(job *buildgate.Job, seen buildgate.Inspection) buildgate.Inspection {
	if !job.RunsCommand() {
		return seen
	}
	line := strings.Join(job.Tests.Suite.Command, " ")
	seen.HasRunner = true
	seen.Logic = append([]buildgate.Finding{{Path: commandField, Why: "is the project's own logic"}}, seen.Logic...)
	seen.Settings = slices.Concat(seen.Settings, slices.DeleteFunc(job.Paths(), func(p string) bool {
		return d.isBuilt(p) && !strings.Contains(line, path.Base(p))
	}))
	return seen
}
