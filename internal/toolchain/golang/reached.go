package golang

import (
	"go/parser"
	"go/token"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// noteReached says how far the compiler got in each source. It stops after a package's syntax errors, and never starts
// on a package whose import has failed.
func (b *build) noteReached() {
	b.Reached = map[string]api.Stage{}
	for _, p := range b.packages {
		stage := api.StageBodies
		switch {
		case p.Export != "":
		case p.Error == nil || p.Error.Pos != "" || p.Dir == "" || b.cutShort:
			continue
		case !b.parses(p), strings.Contains(p.Error.Err, ": syntax error: "): // the compiler's parser is the stricter
			stage = api.StageSyntax
		}
		for _, source := range p.sources() {
			if b.Reached[source] != api.StageBodies { // a package is listed again with its tests
				b.Reached[source] = stage
			}
		}
	}
}

func (b *build) parses(p listed) bool {
	return !slices.ContainsFunc(p.sources(), func(source string) bool {
		content, _ := b.module.content(source)
		_, err := parser.ParseFile(token.NewFileSet(), "", content, parser.SkipObjectResolution)
		return err != nil
	})
}
