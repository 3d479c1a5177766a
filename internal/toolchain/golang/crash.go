package golang

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

var (
	crashStart = regexp.MustCompile(`panic: |fatal error: |runtime: goroutine stack exceeds`)
	firstStack = regexp.MustCompile(`\n\ngoroutine \d+ [^\n]*:\n((?:[^\n]+\n?)+)`)
	frame      = regexp.MustCompile(`(?m)^(.+?)(?:\([^()\n]*\))?\n\t(.+):(\d{1,9})(?: \+0x.*| fp=.*)?$`)
)

// ReadCrash implements toolchain.Toolchain. The first goroutine in the report is the one that crashed.
func (Toolchain) ReadCrash(stderr, root string) (buildgate.Crash, bool) {
	start := crashStart.FindStringIndex(stderr)
	if start == nil {
		return buildgate.Crash{}, false
	}
	report := stderr[start[0]:]
	stack := firstStack.FindStringSubmatch(report)
	if stack == nil {
		return buildgate.Crash{}, false
	}
	crash := buildgate.Crash{Start: start[0]}
	crash.What, _, _ = strings.Cut(report, "\n\n")
	for _, m := range frame.FindAllStringSubmatch(stack[1], -1) {
		if path, below := strings.CutPrefix(m[2], root+"/"); below {
			line, _ := strconv.Atoi(m[3])
			crash.Frames = append(crash.Frames, api.Related{Path: path, Line: line, Message: m[1]})
		}
	}
	return crash, true
}
