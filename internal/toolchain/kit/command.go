package kit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

const (
	// maxReportBytes bounds what one start of a compiler may print, and a list of files that it writes.
	maxReportBytes = 16 << 20
	// maxProgramBytes bounds the executables of one build together.
	maxProgramBytes = 90 << 20
)

// Run starts a compiler, with the build's files and BinFolder in the work folder, and notes how it ended. It returns its
// standard output, of which it reports whether that is all, and the ends of its standard error.
func (b *Build) Run(ctx context.Context, c run.Command) (printed []byte, whole bool, complaints string, err error) {
	request := guest.Request{Op: guest.OpExec, Argv: c.Argv, Dir: c.Dir, Env: c.Env, Stream: maxReportBytes, MaxOutput: 4096}
	if !b.loaded {
		if err := b.sandbox.Fill(b.Files); err != nil {
			return nil, false, "", err
		}
		script := fmt.Sprintf(`mkdir %s/%s && %s && exec "$@"`, guest.WorkDir, BinFolder, cmp.Or(b.Prelude, ":"))
		b.loaded, request.Load, request.Argv = true, len(b.Files), append([]string{"/bin/sh", "-c", script, "sh"}, c.Argv...)
	}
	var body [][]byte
	for _, f := range b.Next {
		request.Files, body = append(request.Files, guest.FileEntry{Path: f.Path, Size: len(f.Content)}), append(body, f.Content)
	}
	b.Next = nil
	reply, _, err := b.sandbox.Do(ctx, request, body, func(chunk []byte) { printed = append(printed, chunk...) })
	b.Ending = run.Ending(reply)
	return printed, len(printed) < maxReportBytes, reply.Stderr.Text(), err
}

// Exec is [Build.Run] in the work folder, with both streams as one.
func (b *Build) Exec(ctx context.Context, argv, env []string) (printed []byte, whole bool, err error) {
	argv = append([]string{"/bin/sh", "-c", `exec "$@" 2>&1`, "sh"}, argv...)
	printed, whole, _, err = b.Run(ctx, run.Command{Argv: argv, Dir: guest.WorkDir, Env: env})
	return printed, whole, err
}

// Refill replaces the sandbox's read-only copy of the files with the build's Files.
func (b *Build) Refill() error { return b.sandbox.Fill(b.Files) }

// Renew changes the sandbox for one in which nothing has run. The next command loads the build's Files into it.
func (b *Build) Renew(ctx context.Context) (err error) {
	b.sandbox.Release(false)
	b.loaded = false
	b.sandbox, err = b.takeUnused(ctx)
	return err
}

// Stopped reports whether a limit ended the last command, after which no other is worth starting.
func (b *Build) Stopped() bool { return b.Exit == nil || !b.Succeeded() && b.Limit != "" }

// Read returns those of the named files that a compiler made, and reports whether they all fit.
func (b *Build) Read(ctx context.Context, paths []string) (files []buildgate.File, all bool, err error) {
	return b.read(ctx, paths, maxReportBytes)
}

func (b *Build) read(ctx context.Context, paths []string, limit int) (files []buildgate.File, all bool, err error) {
	reply, body, err := b.sandbox.Do(ctx, guest.Request{Op: guest.OpRead, Dir: guest.WorkDir, Paths: paths, MaxOutput: limit}, nil, nil)
	if err != nil {
		return nil, false, err
	}
	files, ok := run.SplitFiles(reply.Files, body)
	if !ok {
		return nil, false, errors.New("the sandbox gave a wrong account of the files that were made")
	}
	return files, !reply.Partial, nil
}

var (
	unescapeRule = strings.NewReplacer("\\\n", "\n", `\ `, "\x00", `\#`, "#", "$$", "$")
	// comment can hold words of the code's choosing.
	comment = regexp.MustCompile(`(?m)^# .*`)
)

// WordsOfRules splits a compiler's rules for make into paths. That of a target ends in a colon.
func WordsOfRules(rules []byte) []string {
	words := strings.FieldsFunc(unescapeRule.Replace(string(comment.ReplaceAll(rules, nil))), func(r rune) bool { return r == ' ' || r == '\n' })
	for i, word := range words {
		words[i] = strings.ReplaceAll(word, "\x00", " ")
	}
	return words
}

// Dependencies returns the submitted files that a compiler's rules for make name. A missing file of rules names none.
func (b *Build) Dependencies(ctx context.Context, file string) ([]string, error) {
	files, _, err := b.Read(ctx, []string{file})
	var paths []string
	for _, f := range files {
		for _, word := range WordsOfRules(f.Content) {
			if p, submitted := b.Submitted(word); submitted {
				paths = append(paths, p)
			}
		}
	}
	return paths, err
}

// Submitted turns a path that a compiler names into that of the submission, and reports whether there is such a file.
func (b *Build) Submitted(named string) (string, bool) {
	p := strings.TrimPrefix(path.Clean(named), guest.WorkDir+"/")
	_, submitted := b.Job.File(p)
	return p, submitted
}

// Take reads the program's executables out of the sandbox, and makes it the build's unless they are too large.
func (b *Build) Take(ctx context.Context, program *run.Program) error {
	made, all, err := b.read(ctx, program.Executables, maxProgramBytes)
	if err != nil {
		return err
	}
	if !all {
		b.NoProgram = fmt.Sprintf("it is larger than %d MiB", maxProgramBytes>>20)
		return nil
	}
	b.Program, program.Files = program, slices.Concat(program.Files, made)
	return nil
}

// Column turns a compiler's column, in which each character counts for its width, into one that counts UTF-16 units.
func (b *Build) Column(language Basics, file string, line, column int, width func(r rune, before int) int) int {
	lines, known := b.lines[file]
	if !known {
		f, _ := b.Job.File(file)
		lines = language.LineEnd.Split(text.String(f.Content), -1)
		if b.lines == nil {
			b.lines = map[string][]string{}
		}
		b.lines[file] = lines
	}
	if line < 1 || line > len(lines) {
		return column
	}
	units, seen := column, 0
	for _, r := range lines[line-1] {
		wide := width(r, seen)
		if seen += wide; seen >= column {
			break
		}
		units += utf16.RuneLen(r) - wide
	}
	return units
}

// Optimisation is the level at which to compile. Cases are held to a clock, and all else is sooner done without.
// A lone source whose function is called is compiled again with its harness, and only that is optimised.
func (b *Build) Optimisation() int {
	if b.Job.Foreign == nil && b.Job.Tests != nil && !b.Job.RunsSuite() && !b.Job.Tests.OnlyExit() && (!b.Job.Calls() || len(b.Sources) > 1) {
		return 2
	}
	return 0
}

// NoteUncallable ends a good build whose harness does not compile, with the compiler's first error.
func (b *Build) NoteUncallable(said string) {
	b.Exit, b.Uncallable = new(0), cmp.Or(diagnostics.Clip(strings.TrimSpace(said), MaxMessage), "its harness does not compile")
}

// Bounds on one diagnostic.
const (
	MaxMessage = 2000
	maxNotes   = 8
)

// AddNotes gives a diagnostic the compiler's own advice and related places.
func AddNotes(d *api.Diagnostic, hints []string, places []api.Related) {
	d.Hint = diagnostics.Clip(strings.Join(slices.Compact(hints), "\n"), MaxMessage)
	places = slices.Compact(places)
	d.SetPlaces(places[:min(len(places), maxNotes)])
}
