package report

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
)

// TextOptions tune [Text].
type TextOptions struct {
	Color bool
	// Root is put before each submitted file's path, so that an editor finds the file from the working directory.
	Root string
}

// The Select Graphic Rendition codes of the text format.
const (
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	cyan   = "36"
)

// Text renders a build for a person: each diagnostic as path:line:col with its source line, and a last line that says
// what was checked. It leaves out what a run printed.
func Text(build api.Build, source Source, options TextOptions) string {
	var b strings.Builder
	sources := newExcerpter(build, source)
	failures, others := splitFailures(build)
	for i, f := range failures {
		b.WriteString(options.diagnostic(f.diagnostic, sources))
		if i < maxFailuresShown || f.Given != nil {
			b.WriteString(testDetails(f.TestResult))
		}
		b.WriteString("\n")
	}
	for _, d := range others {
		b.WriteString(options.diagnostic(d, sources) + "\n")
	}
	if build.Run != nil {
		b.WriteString(runNotes(build.Run))
	}
	if n := build.Counts.Omitted; n > 0 {
		fmt.Fprintf(&b, "%s not listed.\n", Count(n, "more diagnostic"))
	}
	if build.Cut {
		b.WriteString(cutNote + "\n")
	}
	if hidesErrors(build) {
		b.WriteString(hiddenErrorsNote + "\n")
	}
	colour := red
	if build.Status == api.StatusPassed {
		colour = green
	}
	fmt.Fprintf(&b, "%s: %s\n", options.paint(colour, verdict(build)), strings.Join(checked(build), "; "))
	return b.String()
}

func (o TextOptions) diagnostic(d api.Diagnostic, sources *excerpter) string {
	colour := red
	if d.Severity == api.SeverityWarning {
		colour = yellow
	}
	locate := func(p string) string {
		if o.Root == "" || sources.source == nil {
			return p
		}
		if _, submitted := sources.source(p); !submitted {
			return p
		}
		return path.Join(o.Root, p)
	}
	shown := d
	shown.Path = locate(d.Path)
	var b strings.Builder
	if d.Path != "" {
		b.WriteString(o.paint(bold, place(shown)+":") + " ")
	}
	fmt.Fprintf(&b, "%s %s", o.paint(colour, kind(d)+":"), indented(d.Message, "    "))
	if d.Author != "" {
		b.WriteString(" " + o.paint(cyan, "["+Line(d.Author)+"]"))
	}
	b.WriteString("\n" + sources.excerpt(d, func(carets string) string { return o.paint(colour, carets) }))
	if d.Hint != "" {
		fmt.Fprintf(&b, "    %s %s\n", o.paint(cyan, "hint:"), indented(d.Hint, "    "))
	}
	return b.String() + related(d, locate)
}

func (o TextOptions) paint(code, text string) string {
	if !o.Color {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// checked lists what the verdict rests on.
func checked(build api.Build) []string {
	if BadChecker(build) {
		return []string{"the code was not judged", "a retry will not help"}
	}
	if !isJudged(build) {
		return []string{"the code was not judged"}
	}
	sources := build.Evidence.Sources
	files := Count(sources.Submitted, "source file")
	if build.Cause != api.CauseCode { // beside the compiler's errors, "compiled" would read as "without error"
		files = fmt.Sprintf("%d of %s compiled", sources.Compiled, files)
	}
	facts := append([]string{totals(build), files}, limitsOfCheck(build)...)
	if build.Tests != nil {
		facts = append([]string{testTotals(build.Tests)}, facts...)
	}
	if build.Run != nil && build.Status != api.StatusCancelled {
		facts = append(facts, fmt.Sprintf("the program exited with %d", build.Run.ExitCode))
	}
	if build.Run != nil && measures(build.Run) != "" {
		facts = append(facts, measures(build.Run))
	}
	facts = append(facts, isolation(build.Evidence.Isolation), Line(string(build.Lane))+" lane")
	if build.Cached {
		facts = append(facts, "cached")
	}
	return append(facts, (time.Duration(build.Timings.TotalMS) * time.Millisecond).String())
}

func isolation(i *api.Isolation) string {
	switch {
	case i == nil || i.Claim == "":
		return "isolation not checked"
	case i.Claim == api.ClaimVerified:
		return "isolation verified"
	case i.Claim == api.ClaimNone:
		return "NO ISOLATION"
	}
	return "isolation not verified (" + Line(i.Reason) + ")"
}
