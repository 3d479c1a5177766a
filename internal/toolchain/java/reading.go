package java

import (
	"regexp"

	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
	"github.com/buildgate/buildgate/internal/buildgate/skips"
	"github.com/buildgate/buildgate/internal/buildgate/wildcard"
)

var (
	sourceText = secrecy.Language{
		Missing: regexp.MustCompile(`symbol: +(?:\w+ )+([\pL\pN_]+)|package (\S+) does not exist`),
	}
	equalityWords = &wildcard.Words{Methods: []string{"equals"}}
	skipWords     = &skips.Words{
		Call:       regexp.MustCompile(`^(assume[A-Z]\w*|abort|TestAbortedException|AssumptionViolatedException)$`),
		Attribute:  regexp.MustCompile(`^(Disabled\w*|Enabled(On|For|If|In)\w*|Ignore)$`),
		SetUp:      []string{"BeforeEach", "BeforeAll", "Before", "BeforeClass", "setUp"},
		Reflection: []string{"forName", "loadClass", "ServiceLoader"},
	}
)
