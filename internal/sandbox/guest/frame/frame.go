// Package frame is the one format that crosses the sandbox's boundary: two big-endian 32-bit lengths, a JSON header and
// a body of bytes. The tools in the image speak it too. It is built into gate-init, so it imports only the standard
// library.
package frame

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Bounds on a frame from a sandbox.
const (
	MaxHeader = 16 << 20
	MaxBody   = 96 << 20
)

// ErrMalformed marks bytes that are no frame, as opposed to a stream that ended.
var ErrMalformed = errors.New("malformed frame")

// Write writes one frame, whose body is the parts in a row.
func Write(w io.Writer, header any, body ...[]byte) error {
	head, err := json.Marshal(header)
	if err != nil {
		return err
	}
	size := 0
	for _, part := range body {
		size += len(part)
	}
	// One write: each costs a trip through the engine.
	out := make([]byte, 8, 8+len(head)+size)
	binary.BigEndian.PutUint32(out, uint32(len(head)))
	binary.BigEndian.PutUint32(out[4:], uint32(size))
	out = append(out, head...)
	for _, part := range body {
		out = append(out, part...)
	}
	_, err = w.Write(out)
	return err
}

// Read reads one frame into header, and returns its body, which may be up to maxBody bytes.
func Read(r io.Reader, header any, maxBody int64) ([]byte, error) {
	var sizes [8]byte
	if _, err := io.ReadFull(r, sizes[:]); err != nil {
		return nil, err
	}
	headSize, bodySize := int64(binary.BigEndian.Uint32(sizes[:])), int64(binary.BigEndian.Uint32(sizes[4:]))
	if headSize > MaxHeader || bodySize > maxBody {
		return nil, fmt.Errorf("%w: a header of %d bytes and a body of %d are too large", ErrMalformed, headSize, bodySize)
	}
	// Memory follows the bytes that arrive, not the size that was claimed.
	all := bytes.NewBuffer(make([]byte, 0, min(headSize+bodySize, 1<<20)+bytes.MinRead))
	if _, err := io.CopyN(all, r, headSize+bodySize); errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(all.Next(int(headSize)), header); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return all.Bytes(), nil
}
