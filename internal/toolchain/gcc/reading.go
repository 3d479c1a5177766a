package gcc

import (
	"regexp"

	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
)

var sourceText = secrecy.Language{
	NeedsEveryFile: true,
	Missing: regexp.MustCompile(`'([\w:]+)' (?:was not declared|has not been declared|undeclared|does not name a type|is not a member)|` +
		`(?:member named|unknown type name|declaration of function) '(\w+)'`),
}
