package text

import (
	"io"
	"strings"
	"testing"
)

func TestEveryMarkedEncodingGivesTheSameText(t *testing.T) {
	for _, saved := range []string{"aé", "\uFEFFaé", "\xFF\xFEa\x00\xE9\x00", "\xFE\xFF\x00a\x00\xE9"} {
		streamed, err := io.ReadAll(NewReader(strings.NewReader(saved)))
		if whole := String([]byte(saved)); whole != "aé" || string(streamed) != "aé" || err != nil {
			t.Errorf("%q: got %q and %q, %v", saved, whole, streamed, err)
		}
	}
}

func TestOnlyStringReplacesWhatIsNotUTF8(t *testing.T) {
	const latin1 = "caf\xe9\xe9"
	for _, saved := range []string{latin1, "\uFEFF" + latin1} {
		streamed, _ := io.ReadAll(NewReader(strings.NewReader(saved)))
		if whole := String([]byte(saved)); whole != "caf\uFFFD\uFFFD" || string(streamed) != latin1 {
			t.Errorf("%q: got %q and %q", saved, whole, streamed)
		}
	}
}
