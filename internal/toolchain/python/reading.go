package python

import (
	"regexp"

	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
	"github.com/buildgate/buildgate/internal/buildgate/token"
)

var sourceText = secrecy.Language{
	Grammar: token.Grammar{HashComments: true, SingleQuotes: true, LinesEnd: true, Indents: true}, NeedsEveryFile: true,
	// Both kinds of quotes hold names. Only the type checker gives values.
	Literal: regexp.MustCompile(`Literal\[(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\]])*\]?`),
	Missing: regexp.MustCompile(`(?:[Nn]ame|named|attribute|argument) ['"]([\pL\pN_.]+)['"]`),
}
