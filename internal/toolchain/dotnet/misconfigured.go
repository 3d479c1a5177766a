package dotnet

import (
	"strings"

	"github.com/buildgate/buildgate/api"
)

// argumentCodes are the compiler's errors about its arguments, besides those of the form CS20xx.
var argumentCodes = set("CS0006 CS0009 CS1566 CS1617 CS1672 CS1900 CS1902 CS8303 CS8630 CS8636")

// MarkMisconfigured reports whether the compiler had errors, and only about what the build files gave it: its arguments,
// or the usings that the SDK generates. It gives each such error a hint.
func MarkMisconfigured(list []api.Diagnostic) bool {
	settings, others := 0, 0
	for i := range list {
		switch d := &list[i]; {
		case d.Severity != api.SeverityError || d.Origin != api.OriginCompiler:
		case d.Path == "" && (argumentCodes[strings.ToLower(d.Code)] || strings.HasPrefix(d.Code, "CS20")):
			d.Hint = "This is about a setting or an item in the project's build files, not about the C#."
			settings++
		case d.Generated && strings.HasSuffix(d.Path, ".GlobalUsings.g.cs") && d.Code != "CS0234" && d.Code != "CS0246":
			d.Hint = "The SDK writes this file from the project's ImplicitUsings and Using items, which need LangVersion 10 or later."
			settings++
		default: // a using of a namespace that is missing may be the sources' fault
			others++
		}
	}
	return settings > 0 && others == 0
}
