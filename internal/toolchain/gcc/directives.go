package gcc

import (
	"path"
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	// startsWithEverything matches a source that has only the standard library's headers and comments before
	// bits/stdc++.h. GCC uses the precompiled one only if it comes first, and their order makes no difference.
	startsWithEverything = regexp.MustCompile(`\A\x{FEFF}?(\s|//[^\n\\]*\n|#[ \t]*include[ \t]*<(\w+|assert\.h|math\.h|std\w+\.h|string\.h)>)*#[ \t]*include[ \t]*<bits/stdc\+\+\.h>`)
	quotedInclude        = regexp.MustCompile(`(?m)^\x{FEFF}?[ \t]*#[ \t]*include[ \t]*"([^"\n]+)"`)
	splice               = regexp.MustCompile(`\\[ \t]*(\r\n?|\n)`)
	// reading matches a directive that reads a file, however it is spelt. Its second group is the name, if that is plain.
	reading = regexp.MustCompile(`(?:#|%:|\*/)[\s\x00]*(include|import|embed)\w*(?:[ \t]*(<[^>\n]*>|"[^"\n]*"))?`)
	// quoting matches what could have the assembler read a file, or make a message of a macro's argument.
	quoting = regexp.MustCompile(`\b_*asm_*\b|\bdefine\b(?:(?s:/\*.*?\*/)|.)*(?:#|%:)`)
	// ownBool matches C from before bool was a keyword.
	ownBool = regexp.MustCompile(`\btypedef\b[^;]*\bbool\s*;|\benum\b[^{;]*\{\s*(false|true)\b`)
)

// unitsOf leaves out the headers, and the sources that another includes as if they were headers.
func unitsOf(job *buildgate.Job, sources []string) []string {
	included := map[string]bool{}
	for _, source := range sources {
		f, _ := job.File(source)
		for _, m := range quotedInclude.FindAllSubmatch(f.Content, -1) {
			for _, folder := range []string{path.Dir(source), ".", "include"} {
				if f, submitted := job.File(path.Join(folder, string(m[1]))); submitted {
					included[f.Path] = true
					break
				}
			}
		}
	}
	all := slices.DeleteFunc(slices.Clone(sources), func(p string) bool { return kit.HasExtension(p, headers) })
	if units := slices.DeleteFunc(slices.Clone(all), func(p string) bool { return included[p] }); len(units) > 0 {
		return units
	}
	return all
}

// reads reports whether any directive of the file is suspect. A name that is not plain is empty.
func reads(f buildgate.File, suspect func(directive, name string) bool) bool {
	return slices.ContainsFunc(reading.FindAllSubmatch(splice.ReplaceAll(f.Content, nil), -1), func(m [][]byte) bool {
		if len(m[2]) == 0 {
			return suspect(string(m[1]), "")
		}
		return suspect(string(m[1]), path.Base(string(m[2][1:len(m[2])-1])))
	})
}

// embedsSource reports a directive that could put a header among those that were read, though it was only taken as data.
func embedsSource(job *buildgate.Job) bool {
	return slices.ContainsFunc(job.Files, func(f buildgate.File) bool {
		return reads(f, func(directive, name string) bool {
			return directive == "embed" && (name == "" || kit.HasExtension(name, slices.Concat(headers, cppSources, []string{".c"})))
		})
	})
}

// couldQuoteHidden reports whether visible code could get a hidden file's text into a message.
func couldQuoteHidden(job *buildgate.Job) bool {
	hidden := map[string]bool{"": true}
	for _, f := range job.Files {
		hidden[path.Base(f.Path)] = hidden[path.Base(f.Path)] || f.Hidden
	}
	return job.HasHiddenFiles() && slices.ContainsFunc(job.Files, func(f buildgate.File) bool {
		return !f.Hidden && (quoting.Match(splice.ReplaceAll(f.Content, nil)) || reads(f, func(_, name string) bool { return hidden[name] }))
	})
}
