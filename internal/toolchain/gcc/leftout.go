package gcc

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/token"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	missingHeader = regexp.MustCompile(`fatal error: (.+): No such file or directory`)
	// lacksContext matches an error that a header, a macro or a platform which is not here would explain.
	lacksContext = regexp.MustCompile(`No such file or directory|^#error|static assertion failed|unknown type name|does not name a|` +
		`implicit declaration|incomplete|undefined type|storage size|has not been declared|is not a member of 'std|not a namespace-name|` +
		`only available with|target specific|'asm'|impossible constraint|#include expects`)
	undeclared = regexp.MustCompile(`'(\w+)' (?:undeclared|was not declared)`)
	macroName  = regexp.MustCompile(`\b(_\w+|[A-Z][A-Z\d_]{2,})\b`)
	directive  = regexp.MustCompile(`(?m)^[ \t\x{FEFF}]*#(?:.*\\\r?\n)*.*`)
	branches   = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*(else|elif|if[ \t]+0)|R"|\d'\d`)
	// testData matches the path of a file that tests read, and that may be broken on purpose.
	testData = regexp.MustCompile(`(?i)(^|/)(test_?data|fixtures|[\w-]*(compile|build)[_-]?(fail|error)\w*)/`)
)

// checkLeftOut tries the sources that the project's build does not compile, with the flags of their nearest neighbours.
// One that does not compile fails the build only if nothing that is missing here could be the reason.
func (b *build) checkLeftOut(ctx context.Context, commands []command) error {
	units := slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool { return !isUnit(p) })
	// Units come first, since they bring in most headers.
	for _, p := range append(units, slices.DeleteFunc(slices.Clone(b.Sources), isUnit)...) {
		isSeen := slices.Contains(b.Compiled, p) || slices.Contains(b.Shallow, p) || buildgate.Covers(b.Job.Options.AllowUncompiled, p)
		// Hidden tests that the project does not build would prove nothing.
		if isSeen || b.IsHidden(p) && isUnit(p) && b.Job.Tests != nil {
			continue
		}
		errors, used, err := b.tryAlone(ctx, b.guess(p, commands), p)
		if err != nil || b.Stopped() {
			return err
		}
		switch unpaired := b.unpairedBracket(p); {
		case len(errors) == 0 && !b.Crashed && embedsSource(b.Job):
			b.Compiled = append(b.Compiled, p)
		case len(errors) == 0 && !b.Crashed:
			b.Compiled = append(b.Compiled, used...)
		case testData.MatchString(p):
			b.Shallow = append(b.Shallow, p)
		case len(errors) > 0 && !slices.ContainsFunc(errors, func(d api.Diagnostic) bool { return b.mayLackContext(d, p) }):
			b.Diagnostics = append(b.Diagnostics, errors...)
		case unpaired != nil:
			b.Diagnostics = append(b.Diagnostics, *unpaired)
		default:
			b.Shallow = append(b.Shallow, p)
		}
		b.Exit, b.Crashed = new(0), false
	}
	return nil
}

// tryAlone returns no errors if the source compiles as its neighbours do, or in any usual dialect.
func (b *build) tryAlone(ctx context.Context, c command, p string) (errors []api.Diagnostic, used []string, err error) {
	for i, more := range [][]string{nil, {"-std=" + olderDialect.of(c.isCPP)}, {"-std=" + usualDialect.of(c.isCPP)}} {
		printed, used, err := b.check(ctx, c, append(more, "-w")...)
		if err != nil || b.Stopped() || b.Crashed || b.Succeeded() {
			return nil, used, err
		}
		found := slices.DeleteFunc(b.readDiagnostics(printed, p), func(d api.Diagnostic) bool { return d.Severity != api.SeverityError })
		if len(found) == 0 {
			found = []api.Diagnostic{b.unplaced(p, printed)}
		}
		if i == 0 || len(found) < len(errors) {
			errors = found
		}
		if missingHeader.MatchString(printed) {
			break
		}
	}
	return errors, nil, nil
}

func (d dialect) of(isCPP bool) string {
	if isCPP {
		return d.cpp
	}
	return d.c
}

// guess returns the command that the project has for a source, or else that of the one whose path is most like it. Every
// folder with a header is searched last.
func (b *build) guess(p string, commands []command) command {
	guessed := command{source: path.Join(guest.WorkDir, p), isCPP: kit.HasExtension(p, cppSources) || !isUnit(p) && (b.isCPP || path.Ext(p) != ".h")}
	best := -1
	for _, c := range commands {
		same := 0
		for same < min(len(c.source), len(guessed.source)) && c.source[same] == guessed.source[same] {
			same++
		}
		if same > best && (c.isCPP == guessed.isCPP || c.source == guessed.source) {
			best, guessed.flags, guessed.isCPP = same, c.flags, c.isCPP
		}
	}
	guessed.flags = slices.DeleteFunc(slices.Clone(guessed.flags), func(flag string) bool { return strings.HasPrefix(flag, "-W") || strings.HasPrefix(flag, "-pedantic") })
	for _, header := range b.Sources {
		if flag := "-idirafter" + path.Join(guest.WorkDir, path.Dir(header)); !isUnit(header) && !slices.Contains(guessed.flags, flag) {
			guessed.flags = append(guessed.flags, flag)
		}
	}
	return guessed
}

// mayLackContext reports an error that need not be the source's own fault.
func (b *build) mayLackContext(d api.Diagnostic, p string) bool {
	lines := b.language.LineEnd.Split(textOf(b.Job, p), -1)
	if d.Path != p || d.Line < 1 || d.Line > len(lines) || lacksContext.MatchString(d.Message) {
		return true
	}
	if m := undeclared.FindStringSubmatch(d.Message); m != nil {
		isElsewhere := func(other string) bool { return other != p && strings.Contains(textOf(b.Job, other), m[1]) }
		isPlatforms := strings.Contains(lines[d.Line-1], m[1]+"(") && strings.Contains(textOf(b.Job, p), "#include <sys/")
		return !isUnit(p) || isPlatforms || macroName.MatchString(m[1]) || slices.ContainsFunc(b.Sources, isElsewhere)
	}
	if b.language.IsSyntaxError(d) { // a macro that is not defined reads as one
		return macroName.MatchString(strings.Join(lines[max(d.Line-2, 0):d.Line], "\n")) || !isUnit(p) && strings.ContainsAny(d.Message, "<:")
	}
	return !isUnit(p) || strings.Contains(d.Message, "has no member named")
}

// unpairedBracket is the check of syntax that needs no header. It passes over a source whose branches could each open a bracket.
func (b *build) unpairedBracket(p string) *api.Diagnostic {
	source := textOf(b.Job, p)
	if branches.MatchString(source) {
		return nil
	}
	keepLines := func(match string) string { return strings.Repeat("\n", strings.Count(match, "\n")) }
	spliced := directive.ReplaceAllStringFunc(source, func(line string) string {
		if _, comment, opens := strings.Cut(line, "/*"); opens && !strings.Contains(comment, "*/") {
			return keepLines(line) + "/*"
		}
		return keepLines(line)
	})
	code, _ := sourceText.Scan(spliced)
	var open token.Tokens
	var stray token.Token
	for _, t := range code {
		if t.Is("(", "[", "{") {
			open = append(open, t)
		} else if t.Is(")", "]", "}") && len(open) > 0 {
			open = open[:len(open)-1]
		} else if t.Is(")", "]", "}") {
			stray = t
		}
	}
	if stray = cmp.Or(stray, open.At(len(open)-1)); stray.Line == 0 {
		return nil
	}
	d := b.unplaced(p, "expected a bracket that pairs with this '"+stray.Text+"'")
	d.Line = stray.Line
	return &d
}
