package frame

import (
	"bytes"
	"errors"
	"io"
	"testing"
)

func TestAFrameComesBackWholeOrNotAtAll(t *testing.T) {
	var wire bytes.Buffer
	if err := Write(&wire, "head", []byte("bo"), nil, []byte("dy")); err != nil {
		t.Fatal(err)
	}
	var header string
	if body, err := Read(bytes.NewReader(wire.Bytes()), &header, 4); header != "head" || string(body) != "body" || err != nil {
		t.Errorf("got %q, %q, %v", header, body, err)
	}
	if _, err := Read(bytes.NewReader(wire.Bytes()), &header, 3); !errors.Is(err, ErrMalformed) {
		t.Errorf("past the bound: %v", err)
	}
	for cut := 1; cut < wire.Len(); cut++ {
		if _, err := Read(bytes.NewReader(wire.Bytes()[:cut]), &header, 4); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut at %d: %v", cut, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte("\x00\x00\x00\x02\x00\x00\x00\x01{}x"))
	f.Add([]byte("\xff\xff\xff\xff\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, wire []byte) {
		var header any
		body, err := Read(bytes.NewReader(wire), &header, 64)
		if err == nil && (len(body) > 64 || !bytes.Contains(wire, body)) {
			t.Errorf("got the body %q", body)
		}
	})
}
