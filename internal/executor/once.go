package executor

import (
	"context"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
)

// Bounds on the files that a run gives back.
const (
	maxFetchFiles = 256
	maxFetchBytes = 4 << 20
)

// runOnce starts the program once.
func (r *runner) runOnce(ctx context.Context) error {
	asked := r.job.Run
	once := run.Start{
		Command: r.built.Program.Command, Args: asked.Args, Stdin: r.job.RunInput(),
		Timeout: time.Duration(asked.TimeoutMS) * time.Millisecond, Keep: r.job.MaxOutput,
	}
	if live := buildgate.RunWatcher(ctx); live != nil && !r.job.KeepsWholeOutput() {
		once.Stream = int64(r.job.MaxOutput / 2) // the half that the verdict's stdout starts with
		once.Stdout, once.Follow = r.firstTryTo(live), true
	}
	r.collectOutput(&once)
	process, err := r.session.Run(ctx, once)
	if err != nil {
		return err
	}
	done, crash := r.account(process)
	result := &api.RunResult{
		ExitCode: done.ExitCode(), Stdout: done.Stdout.Text(), Stderr: done.Stderr.Text(), Truncated: done.Truncated(),
		DurationMS: done.Time.Milliseconds(), CPUMS: done.CPU.Milliseconds(), MemoryKB: done.MemoryKB,
	}
	r.seen.Run = &buildgate.RunObservation{Ending: done.Ending, Result: result, Crash: crash}
	if len(asked.Fetch) == 0 {
		return nil
	}
	return r.fetch(ctx, done.Dir, result)
}

// firstTryTo streams standard output on the first try only, so that a second does not repeat it.
func (r *runner) firstTryTo(live func(string)) func() io.Writer {
	var next io.Writer = &wholeCharacters{pass: func(text string) {
		if shown := r.job.Unvetted(text); shown != "" {
			live(shown)
		}
	}}
	return func() (w io.Writer) {
		w, next = next, io.Discard
		return w
	}
}

// wholeCharacters passes on what is written as text, and holds back a character until all of its bytes have come.
type wholeCharacters struct {
	pass func(string)
	held []byte
}

func (w *wholeCharacters) Write(chunk []byte) (int, error) {
	w.held = append(w.held, chunk...)
	end := len(w.held)
	for i := max(end-utf8.UTFMax+1, 0); i < end; i++ {
		if !utf8.FullRune(w.held[i:]) {
			end = i
		}
	}
	w.pass(strings.ToValidUTF8(string(w.held[:end]), "\uFFFD"))
	w.held = w.held[end:]
	return len(chunk), nil
}

// matching returns the files below dir that the globs cover, and reports whether every file there was looked at.
func (r *runner) matching(ctx context.Context, dir string, globs []string) (names []string, allListed bool, err error) {
	listing, allListed, err := r.session.List(ctx, dir)
	for _, entry := range listing {
		if buildgate.Covers(globs, entry.Path) {
			names = append(names, entry.Path)
		}
	}
	return names, allListed, err
}

// fetch adds the files that match the run's globs to its result.
func (r *runner) fetch(ctx context.Context, dir string, into *api.RunResult) error {
	names, allListed, err := r.matching(ctx, dir, r.job.Run.Fetch)
	if err != nil {
		return err
	}
	read, all, err := r.session.Read(ctx, dir, names[:min(len(names), maxFetchFiles)], maxFetchBytes)
	files := []api.File{}
	for _, f := range read {
		files = append(files, api.NewFile(f.Path, f.Content, ""))
	}
	into.Files, into.FilesOmitted = &files, !allListed || !all || len(names) > maxFetchFiles
	return err
}
