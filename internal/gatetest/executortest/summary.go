package executortest

import (
	"fmt"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// Summary returns the status, the cause and each diagnostic's code and place: "failed code CS0029@A.cs:3:7".
func Summary(result api.Result) string {
	words := []string{string(result.Status)}
	if result.Cause != "" {
		words = append(words, string(result.Cause))
	}
	for _, d := range result.Diagnostics {
		word := d.Code
		if d.Path != "" {
			word += "@" + d.Path
		}
		if d.Line > 0 {
			word += fmt.Sprint(":", d.Line)
		}
		if d.Column > 0 {
			word += fmt.Sprint(":", d.Column)
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}

// Said joins the diagnostics' messages and hints.
func Said(result api.Result) string {
	var said strings.Builder
	for _, d := range result.Diagnostics {
		fmt.Fprintln(&said, d.Message, d.Hint)
	}
	return said.String()
}
