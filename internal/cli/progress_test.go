package cli

import (
	"testing"
	"time"
)

func TestTheBarsRateLeavesOutTheLinesOfAnEarlierRun(t *testing.T) {
	if got, want := bar(400, 100, 1000, 4*time.Second), "████████████░░░░░░░░░░░░ 500/1000  25.0/s  20s left"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := bar(0, 0, 3, 0), "░░░░░░░░░░░░░░░░░░░░░░░░ 0/3"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
