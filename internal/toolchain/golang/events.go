package golang

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// event is a line from test2json.
type event struct {
	Action, Test, Output string
	Elapsed              float64 // seconds
}

var outcomes = map[string]api.TestOutcome{"pass": api.TestPassed, "fail": api.TestFailed, "skip": api.TestSkipped}

// With these lines the package testing says which test runs, and how one ended.
var (
	turnOfTest = regexp.MustCompile(`^=== (RUN|PAUSE|CONT|NAME|ATTR) `)
	endOfTest  = regexp.MustCompile(`^ *--- (PASS|FAIL|SKIP): `)
)

// readEvents reads one package's tests. The report is whole if the test program printed its closing line, and every
// test that began, or that is declared, has ended.
func readEvents(printed []byte, declared []string) toolchain.SuiteReport {
	var report toolchain.SuiteReport
	var said []*strings.Builder
	var outside strings.Builder
	latest, announced, closed := map[string]int{}, map[int]bool{}, false
	for e := range kit.Lines[event](printed) {
		i, known := latest[e.Test]
		switch {
		case e.Test == "" && (e.Output == "PASS\n" || e.Output == "FAIL\n"):
			closed = true
		case e.Test == "":
			outside.WriteString(e.Output)
		case e.Action == "run": // two tests of a package can have one name
			latest[e.Test], closed = len(report.Results), false
			report.Results, said = append(report.Results, api.TestResult{Name: e.Test}), append(said, &strings.Builder{})
		case !known:
		case outcomes[e.Action] != "":
			// When the program exits, test2json gives the running test a verdict that the test itself never gave.
			if announced[i] && report.Results[i].Outcome != api.TestFailed {
				report.Results[i].Outcome, report.Results[i].DurationMS = outcomes[e.Action], int64(e.Elapsed*1000)
			}
		case endOfTest.MatchString(e.Output):
			announced[i] = true
		case !turnOfTest.MatchString(e.Output):
			said[i].WriteString(e.Output)
		}
	}
	report.Whole, report.LastWords = closed, scrub(outside.String())
	for i := range report.Results {
		describe(&report.Results[i], said[i].String())
		report.Whole = report.Whole && report.Results[i].Outcome != ""
	}
	for _, name := range declared {
		if _, began := latest[name]; !began {
			report.Results, report.Whole = append(report.Results, api.TestResult{Name: name, Outcome: api.TestNotRun}), false
		}
	}
	return report
}

// A test's log and a stack trace both give a place as an indented path and line. The work folder is that of the build.
var (
	logged = regexp.MustCompile(`(?m)^ +` + guest.WorkDir + `/([^:\n]+):(\d{1,9}): `)
	traced = regexp.MustCompile(`(?m)^\t` + guest.WorkDir + `/([^:\n]+):(\d{1,9})`)
)

// describe places a test that did not pass at the innermost submitted line of its panic, or else at its last message.
func describe(result *api.TestResult, said string) {
	if result.Outcome == api.TestPassed {
		result.Stdout = scrub(said)
		return
	}
	result.Message = strings.TrimSpace(scrub(said))
	place := traced.FindStringSubmatch(said)
	if all := logged.FindAllStringSubmatch(said, -1); place == nil && len(all) > 0 {
		place = all[len(all)-1]
	}
	if place != nil {
		result.Path = place[1]
		result.Line, _ = strconv.Atoi(place[2])
	}
}

func scrub(said string) string { return strings.ReplaceAll(said, guest.WorkDir+"/", "") }
