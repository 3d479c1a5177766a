package golang

import (
	"regexp"

	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
	"github.com/buildgate/buildgate/internal/buildgate/skips"
	"github.com/buildgate/buildgate/internal/buildgate/token"
	"github.com/buildgate/buildgate/internal/buildgate/wildcard"
)

var (
	sourceText = secrecy.Language{
		Grammar: token.Grammar{LinesEnd: true, TypesLast: true},
		Literal: regexp.MustCompile(secrecy.DoubleQuoted + "|`[^`]*`?" + `|'(?:\\[^']+|[^'\s])'`),
		Missing: regexp.MustCompile(`undefined: ([\pL\pN_.]+)|(?:no field or method|unknown field|missing method|wrong type for method) ([\pL\pN_]+)`),
	}
	equalityWords = &wildcard.Words{Methods: []string{"Is"}, Takes: "error"}
	skipWords     = &skips.Words{
		Call: regexp.MustCompile(`^Skip(f|Now)?$`), SetUp: []string{"init", "TestMain"}, Reflection: []string{"reflect"}, LinesEnd: true,
	}
)
