package local_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/local"
)

func TestAKeptCompilerIsUsedInTimeAndRunsNothingAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var starts, fullLane int
		last := time.Now()
		checkGap := func() {
			if gap := time.Since(last); gap >= 5*time.Minute {
				t.Errorf("the compiler was unused for %v", gap)
			}
			last = time.Now()
		}
		kept := local.KeepCompilers(engine(func(_ context.Context, job *buildgate.Job) error {
			checkGap()
			if job.Starts() {
				starts++
			}
			if job.Lane == api.LaneFull {
				fullLane++
			}
			return nil
		}))
		for _, job := range []*buildgate.Job{{Lane: api.LaneFast, Run: &api.Run{}}, {Lane: api.LaneFull}} {
			if _, err := kept.Build(t.Context(), job, nil); err != nil {
				t.Fatal(err)
			}
		}
		time.Sleep(time.Hour)
		if err := kept.Close(); err != nil || starts != 1 || fullLane != 1 {
			t.Errorf("%d starts, %d builds in the full lane, %v", starts, fullLane, err)
		}
		checkGap()
	})
}
