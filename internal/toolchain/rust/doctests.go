package rust

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// The examples in documentation are compiled during the build, by the image's script doctests, so that the sandbox which
// runs them needs no source. rustdoc is told that each ran and exited with 0, and reports accordingly.

var (
	// hasExample matches documentation that may have a block of code.
	hasExample = regexp.MustCompile("```|~~~|\\bdoc\\s*=|(?m:^\\s*(//[/!]|\\*)( {4}| ?\\t))")
	// doctestName has the file and the line.
	doctestName  = regexp.MustCompile(`^(.+?) - .*\(line (\d{1,9})\)$`)
	notInDoctest = regexp.MustCompile(`[^a-zA-Z0-9]`)
)

const shouldPanic = "marked `should_panic`"

// plainTest is a program whose exit code is its result. One with no file has its outcome already.
type plainTest struct {
	file     string
	mustFail bool
	result   api.TestResult
}

func (b *build) addDoctests(ctx context.Context, made *run.Program, compileDoctests func(context.Context) ([]byte, error)) error {
	if !slices.ContainsFunc(b.libraries, func(l linked) bool {
		return slices.ContainsFunc(kit.InEntry(b.Job, l.sources), kit.Holding(b.Job, hasExample))
	}) {
		return nil
	}
	printed, err := compileDoctests(ctx)
	if err != nil || b.Stopped() {
		return err
	}
	byLibrary, explained, ending := make([][]plainTest, len(b.libraries)), b.Succeeded(), b.Ending
	listed, _, err := b.Exec(ctx, []string{"find", kit.BinFolder, "-path", "*/doc/*", "-name", "*.run"}, nil)
	if err != nil || b.Stopped() {
		return err
	}
	b.Ending = ending
	toRun, seen := strings.Fields(string(listed)), map[string]int{}
	for e := range kit.Lines[event](printed) {
		m := doctestName.FindStringSubmatch(e.Name)
		if m == nil || outcomes[e.Event] == "" {
			continue
		}
		explained = explained || e.Event == "failed"
		if missing := noCrate.FindStringSubmatch(e.Stdout); missing != nil && b.dropped[missing[1]] != "" && e.Event == "failed" {
			b.lack(b.dropped[missing[1]], "")
			return nil
		}
		id := notInDoctest.ReplaceAllString(m[1], "_") + "_" + m[2]
		file := fmt.Sprintf("%s/doc/%s_%d/rust_out.run", kit.BinFolder, id, seen[id])
		test := b.doctest(e, m, file, slices.Contains(toRun, file))
		toRun, seen[id] = slices.DeleteFunc(toRun, func(other string) bool { return other == test.file }), seen[id]+1
		// An example that is marked `ignore` is prose, and no test that the code has switched off.
		isProse := e.Event == "ignored" && b.Job.Pins()
		if !isProse && strings.Contains(e.Name, b.Job.Tests.Suite.Filter) && len(kit.InEntry(b.Job, []string{test.result.Path})) > 0 {
			i := max(slices.IndexFunc(b.libraries, func(l linked) bool { return slices.Contains(l.sources, test.result.Path) }), 0)
			byLibrary[i] = append(byLibrary[i], test)
		}
	}
	if !explained {
		b.LastWords = string(printed)
		return nil
	}
	b.Exit = new(0)
	for _, file := range toRun { // none may go unrun because its name was not foreseen
		byLibrary[0] = append(byLibrary[0], plainTest{file: file, result: api.TestResult{Name: path.Base(path.Dir(file))}})
	}
	for i, all := range byLibrary {
		slices.SortFunc(all, func(a, b plainTest) int { return strings.Compare(a.result.Name, b.result.Name) })
		b.addPlainTests(made, b.libraries[i], all)
	}
	return nil
}

func (b *build) doctest(e event, name []string, file string, isToRun bool) plainTest {
	test := plainTest{result: api.TestResult{Name: e.Name}, mustFail: e.Event == "failed" && strings.Contains(e.Stdout, shouldPanic)}
	test.result.Path, _ = b.submitted(name[1])
	test.result.Line, _ = strconv.Atoi(name[2])
	if isToRun && (test.mustFail || e.Event == "ok") {
		test.file = file
	} else if test.result.Outcome = outcomes[e.Event]; e.Event == "failed" {
		test.result.Message = strings.TrimSpace(e.Stdout)
	}
	return test
}

// runEach prints what each program does, and then a line with its exit code.
const runEach = `for test; do "$test" </dev/null 2>&1; printf '\n\001exit %d\n' $?; done`

var exitLine = regexp.MustCompile(`\n\x01exit (\d{1,3})\n`)

func (b *build) addPlainTests(made *run.Program, owner linked, all []plainTest) {
	if len(all) == 0 {
		return
	}
	argv := []string{"/bin/sh", "-c", runEach, "sh"}
	for _, test := range all {
		if test.file != "" {
			made.Executables, argv = append(made.Executables, test.file), append(argv, path.Join(run.Work, test.file))
		}
	}
	b.Suite = append(b.Suite, toolchain.SuitePart{
		Command: testCommand(owner, argv...),
		Read:    func(left toolchain.Leavings) toolchain.SuiteReport { return readExits(string(left.Stdout), all) },
	})
}

func readExits(printed string, all []plainTest) toolchain.SuiteReport {
	var report toolchain.SuiteReport
	for _, test := range all {
		result := test.result
		if test.file != "" {
			end := exitLine.FindStringSubmatchIndex(printed)
			if end == nil {
				report.Results = append(report.Results, result)
				return report
			}
			said, code := printed[:end[0]], printed[end[2]:end[3]]
			printed, result.Outcome = printed[end[1]:], api.TestPassed
			switch crash, crashed := (language{}).ReadCrash(said, ""); {
			case test.mustFail == (code != "0"):
			case test.mustFail:
				result.Outcome, result.Message = api.TestFailed, "it did not panic, as it should"
			case crashed:
				result.Outcome, result.Message, result.Stdout = api.TestFailed, crash.What, said[:crash.Start]
			default:
				result.Outcome, result.Message, result.Stdout = api.TestFailed, "it exited with code "+code, said
			}
		}
		report.Results = append(report.Results, result)
	}
	report.Whole = printed == ""
	return report
}
