package executor

import (
	"bytes"
	"io"
	"unicode/utf8"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// wholeErrorBytes is how much standard error a job with whole output keeps. The guest's reply must hold it.
const wholeErrorBytes = 4 << 20

// collectOutput has all of a start's standard output sent to the runner, if the job keeps it whole.
func (r *runner) collectOutput(start *run.Start) {
	if !r.job.KeepsWholeOutput() {
		return
	}
	comparison := start.Stdout
	start.Keep, start.Stream = wholeErrorBytes, r.job.Launch().OutputBytes
	start.Stdout = func() io.Writer {
		r.printed = &bytes.Buffer{}
		if comparison == nil {
			return r.printed
		}
		return io.MultiWriter(r.printed, comparison())
	}
}

// withWholeOutput gives a process all that it printed. One that the gate stopped keeps only the first kept bytes of each
// stream, since nobody compares what an endless loop printed.
func withWholeOutput(done run.Process, printed []byte, kept int) run.Process {
	if done.Exit != nil && storedSize(printed) > buildgate.MaxWholeOutput {
		done.Exit, done.Limit = nil, buildgate.LimitOutput
	}
	if done.Exit == nil {
		done.Stdout, done.Stderr = startOf(done.Stdout, kept), startOf(done.Stderr, kept)
	} else if done.Stdout.Dropped > 0 {
		done.Stdout = guest.Output{Head: printed}
	}
	return done
}

// storedSize is the size of a text as a JSON string, which can be six times its own.
func storedSize(text []byte) (size int) {
	for len(text) > 0 {
		r, width := utf8.DecodeRune(text)
		text = text[width:]
		switch {
		case r == '\n' || r == '\r' || r == '\t' || r == '"' || r == '\\':
			size += len(`\n`)
		case r < ' ' || r == '<' || r == '>' || r == '&' || r == '\u2028' || r == '\u2029':
			size += len(`\u0000`)
		default:
			size += utf8.RuneLen(r)
		}
	}
	return size
}

// startOf keeps the first bytes of an output.
func startOf(output guest.Output, bytes int) guest.Output {
	kept := min(len(output.Head), bytes)
	return guest.Output{Head: output.Head[:kept], Dropped: int64(len(output.Head)-kept+len(output.Tail)) + output.Dropped}
}
