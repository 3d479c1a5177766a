package report

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/api"
)

// syntaxCode matches the codes of the C# lexer's and parser's errors.
var syntaxCode = regexp.MustCompile(
	`^CS(10(0[0-4]|09|1[0-4]|2[2-8]|3[1-359]|4[0134]|56|7[23])|15(1[3-59]|2[4-69]|85|97)|1646|1733|80(7[67]|8[67])|8124|8180|8635|8641|8803|899[7-9])$`)

// fold groups the diagnostics that say the same, in the order to mend them: syntax errors, from which others often
// follow, then other errors, then warnings.
func fold(list []api.Diagnostic) [][]api.Diagnostic {
	type key struct{ kind, message string }
	var groups [][]api.Diagnostic
	index := map[key]int{}
	for _, d := range list {
		k := key{kind(d), d.Message}
		i, seen := index[k]
		if !seen {
			i, index[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], d)
	}
	slices.SortStableFunc(groups, func(a, b []api.Diagnostic) int { return cmp.Compare(urgency(a[0]), urgency(b[0])) })
	return groups
}

func urgency(d api.Diagnostic) int {
	switch {
	case d.Severity != api.SeverityError:
		return 2
	case syntaxCode.MatchString(d.Code):
		return 0
	}
	return 1
}
