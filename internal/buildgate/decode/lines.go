package decode

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
)

// Lines reads a batch, as JSON Lines, one line at a time.
type Lines struct {
	in      *bufio.Reader
	policy  buildgate.Policy
	line    int
	started bool
}

// NewLines reads UTF-8 or, with a byte order mark, UTF-16.
func NewLines(r io.Reader, p buildgate.Policy) *Lines {
	return &Lines{in: bufio.NewReaderSize(text.NewReader(r), 64<<10), policy: p}
}

// Next returns the next line that is not blank, with its 1-based number. A line that is too long has a refusal in place
// of a body. The error is io.EOF at the end, and an *api.Refusal if the whole input is not JSON Lines.
func (l *Lines) Next() (line int, body []byte, refusal *api.Refusal, err error) {
	for {
		body, tooLong, err := l.read()
		if err != nil {
			return 0, nil, nil, err
		}
		l.line++
		if tooLong {
			return l.line, nil, tooLargeBody(l.policy), nil
		}
		// Files that were joined have a byte order mark in the middle, and DOS ends a file with Ctrl-Z.
		if body = bytes.Trim(body, " \t\r\n\uFEFF\x1a"); len(body) == 0 {
			continue
		}
		if !l.started {
			l.started = true
			if why := notLines(body); why != "" {
				return 0, nil, nil, api.Refuse(api.ReasonInvalidRequest, "", "a batch is JSON Lines, one whole submission on each line, but this %s", why)
			}
		}
		return l.line, body, nil, nil
	}
}

// read keeps a line in parts until it is known to fit, since a buffer that grows holds it twice over.
func (l *Lines) read() (body []byte, tooLong bool, err error) {
	var parts [][]byte
	for size := int64(0); ; {
		part, err := l.in.ReadSlice('\n')
		size += int64(len(part))
		if tooLong = size > l.policy.MaxBodyBytes(); tooLong {
			parts, part = nil, nil
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			parts = append(parts, bytes.Clone(part))
			continue
		}
		if errors.Is(err, io.EOF) && size > 0 {
			err = nil
		}
		return bytes.Join(append(parts, part), nil), tooLong, err
	}
}

// notLines tells from the first line what else the input is, if every line of it would be refused.
func notLines(first []byte) string {
	switch {
	case bytes.HasPrefix(first, []byte{0x1F, 0x8B}), bytes.HasPrefix(first, []byte("PK\x03\x04")):
		return "is compressed; unpack it first"
	case bytes.IndexByte(first[:min(len(first), 2)], 0) >= 0:
		return "looks like UTF-16 with no byte order mark; save it as UTF-8"
	case string(first) == "[", bytes.HasPrefix(first, []byte("[{")):
		return "is a JSON list; convert it with: jq -c '.[]'"
	case string(first) == "{":
		return "is JSON spread over several lines; convert it with: jq -c ."
	case bytes.Contains(first, []byte("}\r{")), bytes.Contains(first, []byte("}\r\r{")):
		return "ends its lines with CR alone; save it with LF or CRLF"
	}
	return ""
}
