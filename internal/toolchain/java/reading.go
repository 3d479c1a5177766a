package java

import (
	"regexp"

	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
	"github.com/buildgate/buildgate/internal/buildgate/skips"
)

var (
	sourceText = secrecy.Language{
		Missing: regexp.MustCompile(`symbol: +(?:\w+ )+([\pL\pN_]+)|package (\S+) does not exist`),
	}
	skipWords = &skips.Words{
		Call:       regexp.MustCompile(`^(assume[A-Z]\w*|abort|TestAbortedException|AssumptionViolatedException)$`),
		Attribute:  regexp.MustCompile(`^(Disabled\w*|Enabled(On|For|If|In)\w*|Ignore)$`),
		SetUp:      []string{"BeforeEach", "BeforeAll", "Before", "BeforeClass", "setUp"},
		Reflection: []string{"forName", "loadClass", "ServiceLoader"},
	}
)
