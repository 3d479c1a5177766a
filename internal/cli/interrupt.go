package cli

import (
	"context"
	"io"
	"slices"
	"time"
)

// interruptibly returns early once done is closed, and leaves f to the end of the process.
func interruptibly[T any](done <-chan struct{}, f func() (T, error)) (T, error) {
	var value, none T
	finished := make(chan error, 1)
	go func() {
		var err error
		value, err = f()
		finished <- err
	}()
	select {
	case err := <-finished:
		return value, err
	case <-done:
		return none, context.Canceled
	}
}

type interruptibleReader struct {
	done <-chan struct{}
	from io.Reader
}

func (r interruptibleReader) Read(p []byte) (int, error) {
	own := make([]byte, min(len(p), 64<<10)) // a read that was given up may still fill it
	n, err := interruptibly(r.done, func() (int, error) { return r.from.Read(own) })
	return copy(p, own[:n]), err
}

type interruptibleWriter struct {
	done <-chan struct{}
	to   io.Writer
}

// Write goes on after an interrupt for as long as the reader keeps up, so that finished results are not lost.
func (w interruptibleWriter) Write(p []byte) (int, error) {
	const patience = time.Second
	own, stuck, written := slices.Clone(p), make(chan struct{}), make(chan struct{})
	defer close(written)
	go func() {
		select {
		case <-written:
		case <-w.done:
			time.AfterFunc(patience, func() { close(stuck) })
		}
	}()
	return interruptibly(stuck, func() (int, error) { return w.to.Write(own) })
}
