// Package text is the one place where bytes become text. A byte order mark names UTF-8 or UTF-16, and is dropped.
// Everything else is taken for UTF-8.
package text

import (
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// NewReader decodes a stream. Bytes that are not UTF-8 pass through, so that a parser can say where they are.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

// String decodes a file. Each byte that is not UTF-8 becomes U+FFFD.
func String(content []byte) string {
	decoded, _, _ := transform.Bytes(decoder(), content) // it cannot fail
	return runes.ReplaceIllFormed().String(string(decoded))
}
