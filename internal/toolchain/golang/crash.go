package golang

import (
	"regexp"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	crashStart = regexp.MustCompile(`(?m)^[^\t\n]*?(panic: |fatal error: )`)
	firstStack = regexp.MustCompile(`\n\ngoroutine \d+ [^\n]*:\n((?:[^\n]+\n?)+)`)
	frame      = regexp.MustCompile(`(?m)^(?P<function>.+?)(?:\([^()\n]*\))?\n\t(?P<path>.+):(?P<line>\d{1,9})(?: \+0x.*| fp=.*)?$`)
)

// ReadCrash implements toolchain.Toolchain. The report is the last one, since a program may have logged others. Its
// first goroutine is the one that crashed.
func (language) ReadCrash(stderr, root string) (buildgate.Crash, bool) {
	starts := crashStart.FindAllStringSubmatchIndex(stderr, -1)
	if len(starts) == 0 {
		return buildgate.Crash{}, false
	}
	crash := buildgate.Crash{Start: starts[len(starts)-1][2]}
	report := stderr[crash.Start:]
	stack := firstStack.FindStringSubmatch(report)
	if stack == nil {
		return buildgate.Crash{}, false
	}
	crash.What, _, _ = strings.Cut(report, "\n\n")
	crash.Frames = kit.Frames(stack[1], root, frame)
	return crash, true
}
