package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
)

const hiddenErrorsNote = "These errors may hide others, so a file without any may still be wrong."

const cutNote = "The verdict was cut, since the tenant's storage is full. Its status and counts are true."

func hidesErrors(build api.Build) bool {
	return build.Status == api.StatusFailed && build.Cause == api.CauseCode && !build.Complete
}

// BadChecker reports whether a build has no verdict because its checker or script does not compile, which no retry mends.
func BadChecker(build api.Build) bool {
	return build.Status == api.StatusError &&
		slices.ContainsFunc(build.Diagnostics, func(d api.Diagnostic) bool { return d.Code == api.CodeBadChecker })
}

// verdict returns the status in capitals, with whatever is to blame other than the code.
func verdict(build api.Build) string {
	status := strings.ToUpper(Line(string(build.Status)))
	switch {
	case BadChecker(build):
		return status + " (the checker or script does not compile)"
	case build.Status == api.StatusError:
		return status + " (the gate's fault)"
	case build.Cause != "" && build.Cause != api.CauseCode:
		return status + " (" + Line(string(build.Cause)) + ")"
	}
	return status
}

func totals(build api.Build) string {
	text := Count(build.Counts.Errors, "error") + ", " + Count(build.Counts.Warnings, "warning")
	if fixed := build.Counts.Fixed; fixed != nil && *fixed > 0 {
		text += fmt.Sprintf(", %d fixed", *fixed)
	}
	if n := len(build.Unchecked); n > 0 {
		text += fmt.Sprintf(", %d from before not checked again", n)
	}
	return text
}

var depths = map[api.Depth]string{
	api.DepthSyntax: "checked syntax only, not names or types",
	api.DepthNames:  "checked syntax and names, not types",
	api.DepthTypes:  "checked syntax, names and types",
}

// limitsOfCheck says how deeply the sources were checked, where that can vary, and how many were not checked at all.
func limitsOfCheck(build api.Build) (facts []string) {
	if depth, known := depths[build.Evidence.Depth]; known {
		facts = append(facts, depth)
	}
	if len(build.Toolchains) > 1 && (build.Tests != nil || build.Run != nil) {
		facts = append(facts, Line(strings.Join(build.Toolchains[1:], ", "))+" built, but not run or tested")
	} else if len(build.Toolchains) > 1 {
		facts = append(facts, "in "+Line(strings.Join(build.Toolchains, ", ")))
	}
	if n := build.Evidence.Sources.Shallow; n > 0 {
		facts = append(facts, Count(n, "file")+" checked only in part")
	}
	if n := build.Evidence.Sources.Unchecked; n > 0 {
		facts = append(facts, Count(n, "other source file")+" not checked")
	}
	return facts
}

// place returns as much of path:line:col as the diagnostic has.
func place(d api.Diagnostic) string {
	switch {
	case d.Line > 0 && d.Column > 0:
		return fmt.Sprintf("%s:%d:%d", Line(d.Path), d.Line, d.Column)
	case d.Line > 0:
		return fmt.Sprintf("%s:%d", Line(d.Path), d.Line)
	}
	return Line(d.Path)
}

// kind returns the severity and the code, such as "error CS0029".
func kind(d api.Diagnostic) string {
	return Line(strings.TrimSpace(string(d.Severity) + " " + d.Code))
}
