package judge0

import (
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/service/protocol"
)

// None of the compiler options that are allowed names a file, loads a plugin, or passes words on to another tool.
var (
	passedOn = regexp.MustCompile(`^(-O([0-3sgz]|fast)?|-U[A-Za-z_]\w*|-w|-W[a-z][a-z0-9+=-]*|-pedantic(-errors)?|-m(arch|tune)=native|` +
		`-f(no-)?(permissive|wrapv|trapv|exceptions|rtti|unroll-loops|fast-math|strict-aliasing|signed-char|unsigned-char|asm|builtin|common|` +
		`stack-protector(-all|-strong)?|omit-frame-pointer))$`)
	// needless options ask for what the gate does anyway, or change nothing that a caller can see.
	needless = regexp.MustCompile(`^(-g[0-3]?|-s|-static|-pipe|-pthread|-m64|-l(m|pthread|rt|dl|stdc\+\+|gmp|gmpxx|crypto|ssl|z)|-f(no-)?diagnostics-color(=\w+)?)$`)
	// finalNames has the names that standards were given once they were published.
	finalNames = strings.NewReplacer("++0x", "++11", "++1y", "++14", "++1z", "++17", "++2a", "++20", "++2b", "++23", "++2c", "++26", "1x", "11", "18", "17", "2x", "23")
)

// compilerOptions returns a submission's options, and the flags for its compiler. It notes in fields what is not allowed.
func (l language) compilerOptions(fields *protocol.Fields, line string) (api.Options, []string) {
	const name = "compiler_options"
	options, flags := api.Options{Standard: l.standard}, slices.Clone(l.flags)
	if l.interpreted {
		options.SyntaxOnly = new(true)
	}
	words := splitWords(fields, name, line)
	if len(words) > 0 && l.standard == "" {
		fields.Refuse(name, "can be set only for C and C++")
		return options, nil
	}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if (word == "-D" || word == "-U") && i+1 < len(words) {
			i++
			word += words[i]
		}
		standard, namesStandard := strings.CutPrefix(strings.TrimPrefix(strings.TrimPrefix(word, "-"), "-"), "std=")
		switch {
		case namesStandard && strings.Contains(standard, "++") == strings.Contains(l.standard, "++"):
			options.Standard = finalNames.Replace(standard)
		case namesStandard, needless.MatchString(word): // GCC passes over the other language's standard too
		case strings.HasPrefix(word, "-D"):
			options.Defines = append(options.Defines, word[len("-D"):])
		case passedOn.MatchString(word):
			flags = append(flags, word)
		default:
			fields.Refuse(name, "%q is not allowed; -std, -O, -D, -U, -W and the usual -f and -l options are", diagnostics.Clip(word, 80))
		}
	}
	return options, flags
}
