package node

import (
	"regexp"

	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
	"github.com/buildgate/buildgate/internal/buildgate/token"
)

var sourceText = secrecy.Language{
	Grammar: token.Grammar{SingleQuotes: true, LinesEnd: true}, NeedsEveryFile: true,
	Literal: regexp.MustCompile(secrecy.DoubleQuoted + "|`[^`]*`?"),
	Missing: regexp.MustCompile(`(?:find name|find namespace|exported member(?: named)?|export named|[Pp]roperty) '([\pL\pN_$]+)'|([\pL\pN_$]+)'? is not defined`),
}
