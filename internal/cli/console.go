package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"golang.org/x/term"

	"github.com/buildgate/buildgate/internal/report"
)

// Streams are a process's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// console holds the streams so that an interrupt ends a read or a write that would block, and so that messages do not
// run into the line of progress.
type console struct {
	in                 io.Reader
	out                io.Writer
	outIsTTY, errIsTTY bool
	// files are those that standard output and standard error go to.
	files     []fs.FileInfo
	outClosed atomic.Bool

	mu     sync.Mutex
	err    io.Writer
	status bool // a line of progress is showing
}

func newConsole(ctx context.Context, s Streams) *console {
	return &console{
		in: interruptibleReader{ctx.Done(), s.In}, out: interruptibleWriter{ctx.Done(), s.Out}, err: s.Err,
		outIsTTY: isTerminal(s.Out), errIsTTY: isTerminal(s.Err), files: filesOf(s.Out, s.Err),
	}
}

func filesOf(streams ...io.Writer) (files []fs.FileInfo) {
	for _, stream := range streams {
		file, _ := stream.(*os.File) // Stat fails on nil
		if info, err := file.Stat(); err == nil {
			files = append(files, info)
		}
	}
	return files
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// styled reports whether a stream that is a terminal, or is not, takes escape sequences.
func styled(isTTY bool) bool { return isTTY && os.Getenv("TERM") != "dumb" }

func coloured(isTTY bool) bool { return styled(isTTY) && os.Getenv("NO_COLOR") == "" }

// Write writes to standard error.
func (c *console) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.clearStatus()
	return c.err.Write(p)
}

// say writes a message to standard error. Messages quote paths and answers, so they are made safe for a terminal.
func (c *console) say(format string, args ...any) {
	_, _ = fmt.Fprintf(c, "gate: %s\n", report.Block(fmt.Sprintf(format, args...)))
}

// print writes a result to standard output.
func (c *console) print(text []byte) error {
	if c.outIsTTY {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.clearStatus()
	}
	_, err := c.out.Write(text)
	if errors.Is(err, syscall.EPIPE) {
		c.outClosed.Store(true)
		return errOutputClosed
	}
	return err
}

// errOutputClosed is a reader's way of saying that it has seen enough, and needs no message.
var errOutputClosed = errors.New("standard output is closed")

// open opens a file that the user named, or standard input for "-".
func (c *console) open(ctx context.Context, name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(c.in), nil
	}
	// Opening a named pipe waits for its writer.
	file, err := interruptibly(ctx.Done(), func() (*os.File, error) { return os.Open(name) })
	if err != nil {
		return nil, usageError{err}
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return nil, errors.Join(usagef("%s is a folder, not a file", name), file.Close())
	}
	return struct {
		io.Reader
		io.Closer
	}{interruptibleReader{ctx.Done(), file}, file}, nil
}
