package rust

import (
	"path"
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/buildgate/token"
)

// refuseReaders fails the build where unguarded code takes a hidden source as data. It goes by the last part of the path
// that the call's strings spell.
func (b *build) refuseReaders() {
	hidden := slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool { return !b.IsHidden(p) })
	for _, f := range b.Job.Files {
		if len(hidden) == 0 || b.Job.Guards(f.Path) || !asData.Match(f.Content) || !slices.Contains(b.Sources, f.Path) {
			continue
		}
		code, comments := sourceText.Scan(text.String(f.Content))
		code = append(code, documentedCode(comments)...)
		for i, t := range code {
			if !t.Is("include_str", "include_bytes") || !code.At(i+1).Is("!") || i+2 >= len(code) {
				continue
			}
			spelt := ""
			for _, part := range code[i+2 : code.Closing(i+2)] {
				if part.Kind == token.String {
					spelt += part.Text
				}
			}
			if slices.ContainsFunc(hidden, func(p string) bool { return path.Base(p) == path.Base(spelt) }) {
				b.RefuseReader(basics.ID, f.Path, t.Line)
				break
			}
		}
	}
}

// documentedCode reads documentation as code, since its examples are compiled too.
func documentedCode(comments []token.Token) token.Tokens {
	var all token.Tokens
	for _, comment := range comments {
		if !docComment.MatchString(comment.Text) {
			continue
		}
		code, _ := sourceText.Scan(comment.Text[len("///"):])
		for _, t := range code {
			t.Line += comment.Line - 1
			all = append(all, t)
		}
	}
	return all
}

var docComment = regexp.MustCompile(`^/(/[/!]|\*[*!])`)
