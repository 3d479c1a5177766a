package dotnet

import (
	"regexp"

	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
	"github.com/buildgate/buildgate/internal/buildgate/skips"
	"github.com/buildgate/buildgate/internal/buildgate/wildcard"
)

var (
	sourceText = secrecy.Language{
		Missing: regexp.MustCompile(`(?:name|definition for|(?:interface|abstract) member|parameter(?: named)?) '([^']+)'`),
	}
	equalityWords = &wildcard.Words{Methods: []string{"Equals"}}
	skipWords     = &skips.Words{
		Call:       regexp.MustCompile(`^(Ignore|Inconclusive|Skip(When|Unless)?|If|IfNot)$`),
		Attribute:  regexp.MustCompile(`^(Skip(When|Unless)?|Ignore|Explicit|Platform|OSCondition)$`),
		SetUp:      []string{"SetUp", "OneTimeSetUp", "TestInitialize", "ClassInitialize"},
		Reflection: []string{"GetType", "GetTypes", "GetMethod", "GetProperty", "Assembly"},
	}
)
