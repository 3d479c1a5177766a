package cli

import (
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/api"
)

// renamedFields are those whose flag is not simply the last part of their name, with dashes.
var renamedFields = map[string]string{
	"limits.timeout_ms": "timeout", "run.timeout_ms": "run-timeout", "tests.timeout_ms": "test-timeout",
	"run.memory_mb": "run-memory-mb", "tests.memory_mb": "run-memory-mb", "run.cpu_ms": "cpu-time", "tests.cpu_ms": "cpu-time",
	"run.entry": "run-entry", "tests.entry": "run-entry", "owners": "owner", "labels": "label",
	"options.defines": "define", "tests.total_ms": "total-timeout",
}

var (
	// fieldUse matches a field in the gate's words, and quoted text, which is the user's own and stays as it is.
	fieldUse = regexp.MustCompile(`"(?:[^"\\]|\\.)*"` +
		"|(?:\\b([Ss]et) )?`?\\b((?:options|limits|run|tests)(?:\\.[a-z_]+)+)(?:\\[\\d+\\])?`?(?:(?: to|:) `?(true|false)\\b`?)?" +
		`|(?:^|\b([Ss]et) |\bin )(entry|toolchain|protect|owners|delete|ref|labels)(?:\[\d+\])?\b`)
	fileIndex = regexp.MustCompile(`^files\[\d+\](\.path)? `)
	// withAmount matches a time in a field's own unit, which a flag does not have.
	withAmount = regexp.MustCompile(`^(--(?:[a-z]+-)?time(?:out)? is \d+)(, above the ceiling of \d+)$`)
)

// flagNames puts a command's flags in place of the submission's fields in what the gate says.
type flagNames struct {
	flags *pflag.FlagSet
	// onlyGiven is for a user who wrote the submission's JSON, and so knows its fields.
	onlyGiven bool
}

func (n flagNames) flagOf(field string) (string, bool) {
	name, renamed := renamedFields[field]
	if !renamed {
		name = strings.ReplaceAll(field[strings.LastIndex(field, ".")+1:], "_", "-")
	}
	flag := n.flags.Lookup(name)
	return "--" + name, flag != nil && (flag.Changed || !n.onlyGiven)
}

func (n flagNames) reword(text string) string {
	return fieldUse.ReplaceAllStringFunc(text, func(use string) string {
		parts := fieldUse.FindStringSubmatch(use)
		verb, field, value := parts[1], parts[2]+parts[5], parts[3]
		flag, known := n.flagOf(field)
		switch {
		case !known:
			return use
		case value != "":
			verb = strings.NewReplacer("set", "pass ", "Set", "Pass ").Replace(verb)
			return verb + strings.TrimSuffix(flag+"="+value, "=true")
		}
		return strings.TrimSuffix(use[:strings.Index(use, field)], "`") + flag
	})
}

func (n flagNames) inRefusal(refusal api.Refusal) *api.Refusal {
	refusal.Detail = withAmount.ReplaceAllString(n.reword(refusal.Detail), "${1}ms${2}ms")
	if !n.onlyGiven {
		refusal.Detail = fileIndex.ReplaceAllString(refusal.Detail, "the file ")
	}
	return &refusal
}

// inBuild leaves alone what a compiler or a program said.
func (n flagNames) inBuild(build api.Build) api.Build {
	build.Diagnostics = slices.Clone(build.Diagnostics)
	for i := range build.Diagnostics {
		d := &build.Diagnostics[i]
		d.Hint = n.reword(d.Hint)
		if d.Origin == api.OriginGate && d.Code != api.CodeTestFailed && (d.Code != api.CodeRunFailed || build.Run == nil) {
			d.Message = n.reword(d.Message)
		}
	}
	return build
}
