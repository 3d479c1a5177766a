package rust

import (
	"regexp"

	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
	"github.com/buildgate/buildgate/internal/buildgate/skips"
	"github.com/buildgate/buildgate/internal/buildgate/token"
	"github.com/buildgate/buildgate/internal/buildgate/wildcard"
)

var (
	sourceText = secrecy.Language{
		Grammar: token.Grammar{LongStrings: true}, NeedsEveryFile: true,
		Missing: regexp.MustCompile("(?:cannot find [a-z, ]+|unresolved imports?|no [a-z ]*(?:field|named)|undeclared type|missing:?|unlinked crate) `([^`]+)`"),
	}
	equalityWords = &wildcard.Words{Methods: []string{"eq"}, TestsBesideCode: true}
	skipWords     = &skips.Words{Attribute: regexp.MustCompile(`^ignore$`)}
)
