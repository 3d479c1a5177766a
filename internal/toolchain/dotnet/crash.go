package dotnet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

const topLevel = "the top-level statements"

// The runtime reports a crash only as text. After a stack overflow that has no lines.
var (
	crashStart = regexp.MustCompile(`Unhandled exception\. |Process terminated\.\s`)
	stackLine  = regexp.MustCompile(`^\s*(at |--- End of )`)
	placed     = regexp.MustCompile(`(?m)^[ \t]+at (?P<function>` + topLevel + `|.+?\)(?:\+MoveNext\(\))?) in (?P<path>.+):line (?P<line>\d{1,9})$`)
	noLibrary  = regexp.MustCompile(`System\.DllNotFoundException: Unable to load shared library '([^']{1,200})'`)
)

// ReadCrash implements toolchain.Toolchain. An inner exception's frames come before those of the one that wraps it.
func (Toolchain) ReadCrash(stderr, root string) (buildgate.Crash, bool) {
	start := kit.LastMatch(crashStart, stderr)
	if start == nil {
		return buildgate.Crash{}, false
	}
	report := stderr[start[0]:]
	named := strings.ReplaceAll(report, "at Program.<Main>$(String[] args) in ", "at "+topLevel+" in ")
	crash, lines := buildgate.Crash{Start: start[0], Frames: kit.Frames(named, root, placed)}, strings.Split(report, "\n")
	crash.What = strings.Join(slices.DeleteFunc(lines, stackLine.MatchString), "\n")
	if m := noLibrary.FindStringSubmatch(crash.What); m != nil {
		crash.MissingPackage = m[1]
	}
	return crash, true
}
