package gcc

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// dialect is the standard of a build's C, and that of its C++.
type dialect struct{ c, cpp string }

// With no standard named, code that the first of these rejects is tried in the second. The newer ones dropped what much
// code still has: a bool of its own in C, or reading into a char pointer in C++.
var (
	usualDialect = dialect{c: "gnu23", cpp: "gnu++20"}
	olderDialect = dialect{c: "gnu17", cpp: "gnu++17"}
)

// dialects returns those to try, in order.
func dialects(standard string) []dialect {
	switch {
	case standard == "":
		return []dialect{usualDialect, olderDialect}
	case strings.Contains(standard, "++"):
		return []dialect{{c: usualDialect.c, cpp: standard}}
	}
	return []dialect{{c: standard, cpp: usualDialect.cpp}}
}

const maxDefineBytes = 32 << 10

var (
	cStandard   = regexp.MustCompile(`^(c|gnu)(89|90|99|11|17|23)$`)
	cppStandard = regexp.MustCompile(`^(c|gnu)\+\+(98|03|11|14|17|20|23|26)$`)
	define      = regexp.MustCompile(`^[A-Za-z_]\w*(=[^\x00\r\n]*)?$`)
)

func (l language) checkOptions(options buildgate.Options) *api.Refusal {
	pattern, examples := cStandard, "c11, c17 or c23"
	if l.isCPP() {
		pattern, examples = cppStandard, "c++17, c++20 or c++23"
	}
	if options.Standard != "" && !pattern.MatchString(options.Standard) {
		return api.Refuse(api.ReasonInvalidRequest, buildgate.OptionStandard, "%s %q is not a standard of %s, such as %s, or the same with gnu for c",
			buildgate.OptionStandard, diagnostics.Clip(options.Standard, 80), l.Title, examples)
	}
	if len(strings.Join(options.Defines, " ")) > maxDefineBytes {
		return api.Refuse(api.ReasonTooLarge, buildgate.OptionDefines, "%s is larger than %d bytes", buildgate.OptionDefines, maxDefineBytes).WithLimit(maxDefineBytes)
	}
	for i, macro := range options.Defines {
		if target := fmt.Sprintf("%s[%d]", buildgate.OptionDefines, i); !define.MatchString(macro) {
			return api.Refuse(api.ReasonInvalidRequest, target, "%s %q is not NAME or NAME=VALUE, on one line", target, diagnostics.Clip(macro, 80))
		}
	}
	return nil
}
