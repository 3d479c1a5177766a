package executor

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

func TestTheStoredSizeOfOutputIsThatOfItsJSON(t *testing.T) {
	for _, text := range []string{"", "plain é 😀", "a\r\n\t\"\\", "\x00\x1b<&>\u2028", "a\xffb"} {
		stored, _ := json.Marshal(strings.ToValidUTF8(text, "\uFFFD"))
		if got, want := storedSize([]byte(text)), len(stored)-len(`""`); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}

func TestOutputThatIsTooLargeOnceEscapedHitsTheLimit(t *testing.T) {
	const size = buildgate.MaxWholeOutput/6 + 1
	for filler, want := range map[byte]buildgate.Limit{'x': "", 0: buildgate.LimitOutput} {
		printed := bytes.Repeat([]byte{filler}, size)
		done := run.Process{Ending: buildgate.Ending{Exit: new(0)}, Stdout: guest.Output{Head: printed[:100], Dropped: size - 100}}
		got := withWholeOutput(done, printed, 10)
		if whole := len(got.Stdout.Head) == size; got.Limit != want || whole != (want == "") {
			t.Errorf("%q: the limit is %q, and %d bytes are kept", filler, got.Limit, len(got.Stdout.Head))
		}
	}
}
