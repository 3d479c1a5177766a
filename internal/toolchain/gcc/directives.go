package gcc

import (
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	// startsWithEverything matches a source that has only the standard library's headers and comments before
	// bits/stdc++.h. GCC uses the precompiled one only if it comes first, and their order makes no difference.
	startsWithEverything = regexp.MustCompile(`\A\x{FEFF}?(\s|//[^\n\\]*\n|#[ \t]*include[ \t]*<(\w+|assert\.h|math\.h|std\w+\.h|string\.h)>)*#[ \t]*include[ \t]*<bits/stdc\+\+\.h>`)
	splice               = regexp.MustCompile(`\\[ \t]*(\r\n?|\n)`)
	// embed matches that directive, however it is spelt. Its group is the name, if that is plain.
	embed = regexp.MustCompile(`(?:#|%:|\*/)[\s\x00]*embed\w*(?:[ \t]*(<[^>\n]*>|"[^"\n]*"))?`)
)

// embedsSource reports a directive that could put a header among those that were read, though it was only taken as data.
func embedsSource(job *buildgate.Job) bool {
	couldBeSource := func(m [][]byte) bool {
		return len(m[1]) == 0 || kit.HasExtension(string(m[1][1:len(m[1])-1]), slices.Concat(headers, cppSources, []string{".c"}))
	}
	return slices.ContainsFunc(job.Files, func(f buildgate.File) bool {
		return slices.ContainsFunc(embed.FindAllSubmatch(splice.ReplaceAll(f.Content, nil), -1), couldBeSource)
	})
}
