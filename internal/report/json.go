package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"
)

// JSON returns a value as indented JSON that is safe on a terminal, with a line feed at its end.
func JSON(value any) ([]byte, error) { return encode(value, "  ") }

// JSONLine is [JSON] on one line.
func JSONLine(value any) ([]byte, error) { return encode(value, "") }

func encode(value any, indent string) ([]byte, error) {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	// The encoder leaves DEL, the C1 controls and the marks that reorder text raw.
	safe := make([]byte, 0, plain.Len())
	for _, r := range plain.String() {
		if r > '~' && steers(r) {
			safe = fmt.Appendf(safe, `\u%04x`, r)
		} else {
			safe = utf8.AppendRune(safe, r)
		}
	}
	return safe, nil
}
