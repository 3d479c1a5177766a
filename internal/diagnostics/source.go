package diagnostics

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Text decodes a file as the compiler does: by its byte order mark, or else as UTF-8 with U+FFFD for what is not.
func Text(content []byte) string {
	codec := unicode.UTF8BOM
	switch {
	case bytes.HasPrefix(content, []byte{0xFF, 0xFE, 0, 0}), bytes.HasPrefix(content, []byte{0, 0, 0xFE, 0xFF}):
		codec = utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case bytes.HasPrefix(content, []byte{0xFF, 0xFE}), bytes.HasPrefix(content, []byte{0xFE, 0xFF}):
		codec = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	}
	text, _ := codec.NewDecoder().Bytes(content) // these decoders replace what they cannot read
	return string(text)
}

var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")

// Lines returns a source file's lines, split where the compiler splits them. Line 1 is at index 0.
func Lines(content []byte) []string { return strings.Split(lineBreaks.Replace(Text(content)), "\n") }
