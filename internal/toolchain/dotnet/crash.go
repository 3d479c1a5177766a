package dotnet

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// The runtime reports a crash only as text. After a stack overflow that has no lines.
var (
	crashStart = regexp.MustCompile(`Unhandled exception\. |Process terminated\.\s`)
	stackLine  = regexp.MustCompile(`^\s*(at |--- End of )`)
	placed     = regexp.MustCompile(`^\s+at (.+?\)(?:\+MoveNext\(\))?) in (.+):line (\d{1,9})$`)
	noLibrary  = regexp.MustCompile(`System\.DllNotFoundException: Unable to load shared library '([^']{1,200})'`)
)

// ReadCrash implements toolchain.Toolchain. An inner exception's frames come before those of the one that wraps it.
func (Toolchain) ReadCrash(stderr, root string) (buildgate.Crash, bool) {
	starts := crashStart.FindAllStringIndex(stderr, -1)
	if len(starts) == 0 {
		return buildgate.Crash{}, false
	}
	crash := buildgate.Crash{Start: starts[len(starts)-1][0]}
	lines := strings.Split(stderr[crash.Start:], "\n")
	for _, line := range lines {
		m := placed.FindStringSubmatch(line)
		if m == nil || !strings.HasPrefix(m[2], root+"/") {
			continue
		}
		number, _ := strconv.Atoi(m[3])
		function := strings.Replace(m[1], "Program.<Main>$(String[] args)", "the top-level statements", 1)
		crash.Frames = append(crash.Frames, api.Related{Path: m[2][len(root)+1:], Line: number, Message: function})
	}
	crash.What = strings.Join(slices.DeleteFunc(lines, stackLine.MatchString), "\n")
	if m := noLibrary.FindStringSubmatch(crash.What); m != nil {
		crash.MissingPackage = m[1]
	}
	return crash, true
}
