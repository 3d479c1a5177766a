package sandbox

import (
	"errors"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// olderGuest answers the first request with a frame that names no protocol version, and then waits to be ended.
const olderGuest = `head -c 8 >/dev/null
printf '\0\0\0\55\0\0\0\0{"checks":[{"name":"user","outcome":"held"}]}'
exec cat >/dev/null`

func TestAnImageWithAnOlderGuestGivesOneErrorThatSaysHowToMendIt(t *testing.T) {
	d := newDocker(t)
	d.Image.Remedy = "gate image build"
	d.weaken = func(c config, _ *hostConfig) { c.Entrypoint = []string{"/bin/sh", "-c", olderGuest} }
	_, err := d.Start(t.Context(), limits, false)
	if _, stale := errors.AsType[*StaleImageError](err); !stale {
		t.Fatalf("got %v", err)
	}
	result := buildgate.FaultResult(&buildgate.Job{}, err)
	if result.Status != api.StatusError || len(result.Diagnostics) != 1 {
		t.Fatalf("got %+v", result)
	}
	for _, want := range []string{d.Image.Name, "another version of the gate", "`gate image build`"} {
		if !strings.Contains(result.Diagnostics[0].Message, want) {
			t.Errorf("want %q in %q", want, result.Diagnostics[0].Message)
		}
	}
}
