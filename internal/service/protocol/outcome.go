package protocol

import (
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/grade"
)

// Fault says why an ended build tells nothing about the code. It is empty if the build does.
func Fault(build api.Build) string {
	switch build.Status {
	case api.StatusCancelled:
		return "The build was cancelled."
	case api.StatusError:
		return "The gate is at fault. " + GateErrors(build)
	}
	return ""
}

// Advice says what a failed build needs that the gate lacks. It is empty if there is nothing. As in the originals, that
// is the program's own failure: a caller would only repeat a fault, to no purpose.
func Advice(build api.Build) string {
	const remedy = " It works offline, so do without that, or ask the operator to add it."
	names, lacked := grade.MissingPackages(build.Result)
	switch {
	case !lacked:
		return ""
	case len(names) == 0:
		return "The code needs something that this gate lacks." + remedy
	}
	return "The code needs " + strings.Join(names, ", ") + ", which this gate lacks." + remedy
}

// NoRoom is the fault of a verdict that was stored without what its program printed.
const NoRoom = "The gate had no room to keep the program's output."

// HasCode reports whether one of the build's errors has that code.
func HasCode(build api.Build, code string) bool {
	return slices.ContainsFunc(build.Diagnostics, func(d api.Diagnostic) bool { return d.Code == code })
}

// GateErrors returns what the gate itself has against a build, an error on each line.
func GateErrors(build api.Build) string {
	var lines []string
	for _, d := range build.Diagnostics {
		if d.Origin == api.OriginGate && d.Severity == api.SeverityError {
			lines = append(lines, strings.TrimPrefix(d.Path+": "+d.Message, ": "))
		}
	}
	return strings.Join(lines, "\n")
}

// CompileErrors says why nothing was started: what the compiler printed, and then the gate's own errors.
func CompileErrors(build api.Build) string {
	return strings.TrimSpace(strings.TrimSpace(build.Output)+"\n"+GateErrors(build)) + "\n"
}
