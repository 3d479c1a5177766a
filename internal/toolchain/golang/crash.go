package golang

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

var (
	crashStart = regexp.MustCompile(`(?m)^[^\t\n]*?(panic: |fatal error: )`)
	firstStack = regexp.MustCompile(`\n\ngoroutine \d+ [^\n]*:\n((?:[^\n]+\n?)+)`)
	frame      = regexp.MustCompile(`(?m)^(.+?)(?:\([^()\n]*\))?\n\t(.+):(\d{1,9})(?: \+0x.*| fp=.*)?$`)
)

// ReadCrash implements toolchain.Toolchain. The report is the last one, since a program may have logged others. Its
// first goroutine is the one that crashed.
func (Toolchain) ReadCrash(stderr, root string) (buildgate.Crash, bool) {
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
	for _, m := range frame.FindAllStringSubmatch(stack[1], -1) {
		if path, below := strings.CutPrefix(m[2], root+"/"); below {
			line, _ := strconv.Atoi(m[3])
			crash.Frames = append(crash.Frames, api.Related{Path: path, Line: line, Message: m[1]})
		}
	}
	return crash, true
}
