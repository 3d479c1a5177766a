package check

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/run"
)

// A case's files in a checker's work folder. The answer is the case's expected output.
const (
	caseFolder = ".gate-case/"
	inputFile  = caseFolder + "input"
	answerFile = caseFolder + "answer"
	outputFile = caseFolder + "output"
	feedback   = caseFolder + "feedback/"
)

// MessageFiles are those in which a checker of Kattis's kind says why it rejects.
var MessageFiles = []string{feedback + "teammessage.txt", feedback + "judgemessage.txt"}

// Kept checks only the exit code, and keeps all the output for a checker.
type Kept struct {
	Tests  *buildgate.Tests
	Case   buildgate.Case
	Output bytes.Buffer
}

// Prepare implements Check.
func (k *Kept) Prepare(start *run.Start) {
	start.Args, start.Stdin = k.Case.Args, k.Case.Stdin
	start.Stream, start.Stdout = k.Tests.OutputBytes, func() io.Writer {
		k.Output.Reset()
		return &k.Output
	}
}

// Judge implements Check. What passes here is for the checker to judge.
func (k *Kept) Judge(done Ended) (api.TestOutcome, string) {
	if !Exited(done.Process, k.Case.ExitCode) {
		return Explain(done, k.Case.ExitCode)
	}
	return api.TestPassed, ""
}

// PrepareChecker gives a checker's start the case, and the program's output unless the two talk.
func PrepareChecker(start *run.Start, checker *buildgate.Checker, c buildgate.Case, output []byte) {
	start.Files = []buildgate.File{{Path: inputFile, Content: c.Stdin}, {Path: answerFile, Content: c.Stdout}}
	paths := []string{inputFile, outputFile, answerFile}
	if checker.Protocol == api.ProtocolKattis {
		start.Files, start.Stdin, paths = append(start.Files, buildgate.File{Path: MessageFiles[1]}), output, []string{inputFile, answerFile, feedback}
	} else {
		start.Files = append(start.Files, buildgate.File{Path: outputFile, Content: output})
	}
	start.Command.Argv, start.Args = slices.Clone(start.Command.Argv), checker.Args
	for _, p := range paths {
		start.Command.Argv = append(start.Command.Argv, run.Work+"/"+p)
	}
}

// Accepts reports whether a checker has accepted.
func Accepts(checker *buildgate.Checker, done run.Process) bool {
	return Exited(done, map[api.Protocol]int{api.ProtocolKattis: 42, api.ProtocolTestlib: 0}[checker.Protocol])
}

// rejections are the exit codes of a wrong answer. testlib's are for that, a wrong form, extra output, partial points and
// an early end. Its 3 is the checker's own failure.
var rejections = map[api.Protocol][]int{api.ProtocolKattis: {43}, api.ProtocolTestlib: {1, 2, 4, 7, 8}}

// Checked returns the outcome that a checker gives. said is its message, which is dropped if it crashed: a runtime's
// report would quote its source.
func Checked(checker *buildgate.Checker, done Ended, said string) (api.TestOutcome, string) {
	switch {
	case Accepts(checker, done.Process):
		return api.TestPassed, ""
	case done.Crash == "" && done.Exit != nil && Exited(done.Process, *done.Exit) && slices.Contains(rejections[checker.Protocol], *done.Exit):
		return api.TestWrongOutput, diagnostics.Clip(strings.TrimSpace(said), shownMessage)
	}
	return api.TestCheckerFailed, failure("checker", done)
}

// failure says how a checker or a script ended, in the gate's words alone.
func failure(who string, done Ended) string {
	switch {
	case done.Why != "":
		return strings.Replace(done.Why, "The program", "The "+who, 1)
	case done.Exit == nil:
		return "The " + who + " ended its own sandbox."
	}
	return fmt.Sprintf("The %s gave no verdict, and exited with code %d.", who, *done.Exit)
}
