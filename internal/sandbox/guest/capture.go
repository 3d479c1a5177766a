package guest

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"syscall"
)

// capture keeps the start and end of what comes through a pipe, in a fixed amount of memory.
type capture struct {
	pipe *os.File
	// count, if set before drain starts, hears of every read.
	count func(bytes int)

	mu     sync.Mutex
	half   int
	out    Output
	live   func([]byte)
	stream int64 // how many more bytes go to live
}

func newCapture(pipe *os.File) *capture { return &capture{pipe: pipe} }

var chunks = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// begin starts a new record of at most limit bytes. live gets the first stream bytes as they come.
func (c *capture) begin(limit int, stream int64, live func([]byte)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.half, c.stream, c.live, c.out = limit/2, stream, live, Output{}
}

// drain reads until the pipe closes, so that a writer never blocks.
func (c *capture) drain() {
	raw, err := c.pipe.SyscallConn()
	for open := true; open && err == nil; {
		err = raw.Read(func(fd uintptr) bool {
			n, err := c.readOnce(fd)
			open = n > 0 || errors.Is(err, syscall.EAGAIN) || errors.Is(err, syscall.EINTR)
			return !errors.Is(err, syscall.EAGAIN)
		})
	}
}

func (c *capture) readOnce(fd uintptr) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	chunk := chunks.Get().(*[64 << 10]byte)
	defer chunks.Put(chunk)
	n, err := syscall.Read(int(fd), chunk[:])
	if n > 0 {
		c.add(chunk[:n])
	}
	return n, err
}

func (c *capture) add(data []byte) {
	if c.count != nil {
		c.count(len(data))
	}
	if n := min(c.stream, int64(len(data))); n > 0 {
		c.stream -= n
		c.live(data[:n])
	}
	if n := min(c.half-len(c.out.Head), len(data)); n > 0 {
		c.out.Head = append(c.out.Head, data[:n]...)
		data = data[n:]
	}
	c.out.Tail = append(c.out.Tail, data...)
	if extra := len(c.out.Tail) - c.half; extra > 0 {
		c.out.Dropped += int64(extra)
		c.out.Tail = append(c.out.Tail[:0], c.out.Tail[extra:]...)
	}
}

// end takes what is in the pipe now and returns the record. It does not wait for the pipe to close, which a process
// that the tool left behind could put off for ever.
func (c *capture) end() Output {
	const pipefuls = 16 // a pipe can be grown to 1 MiB
	if raw, err := c.pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // if the pipe is closed, there is nothing left in it
			for range pipefuls {
				if n, _ := c.readOnce(fd); n <= 0 {
					return
				}
			}
		})
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	out := c.out
	c.half, c.stream, c.out = 0, 0, Output{}
	return out
}

// Text joins the start and the end, and says how much lay between them.
func (o Output) Text() string {
	gap := ""
	if o.Dropped > 0 {
		gap = fmt.Sprintf("\n… %d bytes left out …\n", o.Dropped)
	}
	return strings.ToValidUTF8(string(o.Head)+gap+string(o.Tail), "\uFFFD")
}
