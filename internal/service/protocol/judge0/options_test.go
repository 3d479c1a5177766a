package judge0

import (
	"fmt"
	"testing"

	"github.com/buildgate/buildgate/internal/service/protocol"
)

func TestCompilerOptionsStartFromTheDialectOfTheID(t *testing.T) {
	for _, c := range []struct {
		id         int
		line, want string
	}{
		{48, "", "gnu11 [] [-fpermissive]"},
		{50, " ", "gnu17 [] [-fpermissive]"},
		{103, "", "gnu17 [] []"},
		{54, "", "gnu++14 [] [-fno-unreachable-traps]"},
		{105, "", "gnu++17 [] []"},
		{105, "-std=c++11 -O2\r\n--std=c++2a -Wall -Wno-unused -lm -static", "c++20 [] [-O2 -Wall -Wno-unused]"},
		{103, `-std=c++17 -std=c18 -DONLINE_JUDGE -D 'N=1 + 2' -U DEBUG -fwrapv`, "c17 [ONLINE_JUDGE N=1 + 2] [-UDEBUG -fwrapv]"},
	} {
		l, _ := findLanguage(c.id)
		fields := &protocol.Fields{}
		options, flags := l.compilerOptions(fields, c.line)
		if got := fmt.Sprint(options.Standard, " ", options.Defines, " ", flags); got != c.want || len(fields.Refusals) > 0 {
			t.Errorf("%d with %q: got %s and %v, want %s", c.id, c.line, got, fields.Refusals, c.want)
		}
	}
}

func TestACompilerOptionThatNamesAFileOrAToolIsRefused(t *testing.T) {
	l, _ := findLanguage(54)
	for _, line := range []string{
		"-fplugin=a.so", "-B.", "-specs=a", "-wrapper a", "@a", "a.c", "-o a", "-include a", "-I.", "-L.", "-Wl,-T,a", "-Wp,-MD,a", "-Wa,-a=a",
		"-Xlinker a", "-E", "-fsyntax-only", "-lother", "-U", "'-O2 -B.'", `"open`,
	} {
		fields := &protocol.Fields{}
		if _, flags := l.compilerOptions(fields, line); len(fields.Refusals) == 0 || len(flags) != len(l.flags) {
			t.Errorf("%q gave %q", line, flags)
		}
	}
}
