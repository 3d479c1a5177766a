package batchfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// Unpacked returns the input's content, whether or not gzip has packed it.
func Unpacked(input io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(input)
	start, err := buffered.Peek(2)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !bytes.Equal(start, []byte{0x1F, 0x8B}) {
		return buffered, nil
	}
	content, err := gzip.NewReader(buffered)
	return gzipReader{content}, damaged(err)
}

type gzipReader struct{ content *gzip.Reader }

func (r gzipReader) Read(into []byte) (int, error) {
	n, err := r.content.Read(into)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, damaged(err)
}

func damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the gzip file is damaged or cut off: %w", err)
}
