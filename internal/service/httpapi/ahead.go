package httpapi

import (
	"bufio"
	"bytes"
	"io"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
)

// sampleBytes is how much of a batch's start shows how long its lines are.
const sampleBytes = 64 << 10

func (s *server) tooManyLines() *api.Refusal {
	return api.Refuse(api.ReasonTooLarge, "", "the batch has more than %d lines; split it", s.MaxBatchLines).WithLimit(int64(s.MaxBatchLines))
}

// countAhead refuses a batch with too many lines before any is stored, since storing them takes a hundred times as
// long as counting. It looks only at a batch whose length and first lines make that likely, and only as far as memory
// allows. It returns a reader of the whole body.
func (s *server) countAhead(c *call, body io.Reader) (io.Reader, error) {
	length := c.Request().ContentLength
	if length <= sampleBytes {
		return body, nil
	}
	buffered := bufio.NewReaderSize(body, sampleBytes)
	sample, err := buffered.Peek(sampleBytes)
	if err != nil {
		return nil, err
	}
	if likely := int64(bytes.Count(sample, []byte("\n"))) * (length / sampleBytes); likely < int64(s.MaxBatchLines/2) {
		return buffered, nil
	}
	size := int(min(length, int64(s.InFlightBytes/3)))
	if c.hold(forAhead, size) != nil {
		return buffered, nil // its lines are counted as they are stored, too
	}
	ahead := make([]byte, size)
	if _, err := io.ReadFull(buffered, ahead); err != nil {
		return nil, err
	}
	lines := decode.NewLines(bytes.NewReader(ahead[:bytes.LastIndexByte(ahead, '\n')+1]), s.Admission.Policy)
	if int64(size) == length {
		lines = decode.NewLines(bytes.NewReader(ahead), s.Admission.Policy)
	}
	for range s.MaxBatchLines + 1 {
		if _, _, _, err := lines.Next(); err != nil {
			return io.MultiReader(bytes.NewReader(ahead), onRead(func() { c.memory.Drop(forAhead) }), buffered), nil
		}
	}
	return nil, s.tooManyLines()
}

// onRead is an empty reader that calls itself.
type onRead func()

func (f onRead) Read([]byte) (int, error) {
	f()
	return 0, io.EOF
}
