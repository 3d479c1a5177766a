package gcc

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
)

const ctestReport = buildFolder + "/.gate-report.xml"

// addSuite has CTest run the tests. A project that gives it none may have targets that run them, or only their programs.
func (c *cmake) addSuite(ctx context.Context, built []cmakeTarget, emptyFolders []string) error {
	folder := path.Join(run.Work, buildFolder)
	restored := func(argv ...string) run.Command {
		script := "(cd .. && mkdir -p -- . " + quoted(emptyFolders) + `) && exec "$@"`
		return run.Command{Argv: c.named(append([]string{"/bin/sh", "-c", script, "sh"}, argv...)...), Dir: folder}
	}
	top, err := c.findTests(ctx)
	if err != nil || c.Stopped() {
		return err
	}
	c.Exit = new(0)
	filter := c.Job.Tests.Suite.Filter
	if top != "" {
		argv := []string{"ctest", "--test-dir", top, "--output-junit", path.Join(run.Work, ctestReport), "--tests-regex", cmp.Or(filter, ".")}
		command := restored(append(argv, "--test-output-truncation=head", "--test-output-size-failed=16384")...)
		c.Suite = []toolchain.SuitePart{{Command: command, ReportFile: ctestReport, Read: c.readCTest}}
		return nil
	}
	targets := c.testTargets()
	for _, t := range targets {
		if file, prefix := t.rules(); strings.Contains(t.Name, filter) {
			c.Suite = append(c.Suite, exitPart(t.Name, restored("make", "--silent", "--always-make", "--file="+file, prefix+"/build")))
		}
	}
	for _, t := range built {
		if len(targets) == 0 && strings.Contains(strings.ToLower(t.Name), "test") && strings.Contains(t.Name, filter) {
			c.Suite = append(c.Suite, exitPart(t.Name, restored(path.Join(run.Work, c.executable(t)))))
		}
	}
	if len(c.Suite) == 0 {
		c.NoProgram = "CMake has no test to run; call enable_testing and add_test, or set the variable that switches them on in options.defines"
	}
	return nil
}

// findTests returns the shallowest folder in which CTest finds tests, or "". A project may enable them only below its top.
func (c *cmake) findTests(ctx context.Context) (string, error) {
	printed, _, err := c.Exec(ctx, []string{"find", buildFolder, "-name", "CTestTestfile.cmake", "-printf", `%h\n`}, nil)
	folders := strings.FieldsFunc(string(printed), func(r rune) bool { return r == '\n' })
	if err != nil || c.Stopped() || len(folders) == 0 {
		return "", err
	}
	top := path.Join(guest.WorkDir, slices.MinFunc(folders, func(a, b string) int { return len(a) - len(b) }))
	printed, _, _, err = c.Run(ctx, run.Command{Argv: []string{"/usr/bin/env", "ctest", "--show-only=json-v1"}, Dir: top})
	var listed struct{ Tests []struct{} }
	if json.Unmarshal(printed, &listed) == nil && len(listed.Tests) == 0 {
		return "", err
	}
	return top, err
}

func (c *cmake) readCTest(left toolchain.Leavings) toolchain.SuiteReport {
	type note struct {
		Message string `xml:"message,attr"`
	}
	var file struct {
		Tests []struct {
			Name    string  `xml:"name,attr"`
			Status  string  `xml:"status,attr"`
			Seconds float64 `xml:"time,attr"`
			Failure note    `xml:"failure"`
			Skipped note    `xml:"skipped"`
			Output  string  `xml:"system-out"`
		} `xml:"testcase"`
	}
	if xml.Unmarshal(left.Report, &file) != nil {
		return toolchain.SuiteReport{LastWords: ending(string(left.Stdout))}
	}
	report := toolchain.SuiteReport{Whole: true}
	for _, t := range file.Tests {
		said := strings.ReplaceAll(c.real(t.Output), guest.WorkDir+"/", "")
		result := api.TestResult{Name: t.Name, DurationMS: int64(t.Seconds * 1000)}
		switch {
		case t.Status == "run" && leftEarly(said):
			result.Outcome, result.Message = api.TestFailed, exitedEarly
		case t.Status == "run":
			result.Outcome, result.Stdout = api.TestPassed, said
		case t.Status == "disabled": // only CMake's files can say so, and those are pinned
			result.Outcome, result.Declared = api.TestSkipped, c.Job.Pins()
		case strings.HasPrefix(t.Skipped.Message, "SKIP_"):
			result.Outcome, result.Declared = api.TestSkipped, c.declaresSkip(t.Name)
		default:
			result.Outcome, result.Message = api.TestFailed, strings.TrimSpace(t.Failure.Message+t.Skipped.Message+"\n"+ending(said))
			result.Path, result.Line = c.placeOfFailure(said)
		}
		report.Results = append(report.Results, result)
	}
	return report
}
