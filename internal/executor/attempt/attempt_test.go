package attempt

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

type builder func() (api.Result, error)

func (builder) Toolchains() []api.Toolchain { return []api.Toolchain{{Name: "x", Digest: "d"}} }

func (b builder) Build(context.Context, *buildgate.Job, func(string)) (api.Result, error) { return b() }

func TestWhatFollowsAnAttempt(t *testing.T) {
	ends := func(cause api.Cause) builder {
		return func() (api.Result, error) { return api.Result{Status: api.StatusFailed, Cause: cause}, nil }
	}
	fails := func(err error) builder { return func() (api.Result, error) { return api.Result{}, err } }
	type outcome struct {
		next   Next
		status api.Status
		kept   bool
	}
	for name, c := range map[string]struct {
		builder builder
		number  int
		lane    api.Lane
		want    outcome
	}{
		"wrong code":               {ends(api.CauseCode), 1, api.LaneFast, outcome{Ended, api.StatusFailed, true}},
		"a limit":                  {ends(api.CauseLimit), 1, api.LaneFast, outcome{Ended, api.StatusFailed, false}},
		"a fault":                  {fails(errors.New("")), 2, api.LaneFast, outcome{next: Retry}},
		"the last fault":           {fails(errors.New("")), 3, api.LaneFast, outcome{Ended, api.StatusError, false}},
		"no isolation":             {fails(&buildgate.Fault{Code: api.CodeNotIsolated}), 1, api.LaneFast, outcome{Ended, api.StatusError, false}},
		"a panic":                  {func() (api.Result, error) { panic("") }, 1, api.LaneFast, outcome{next: Retry}},
		"a hand-over":              {fails(&buildgate.HandOver{}), 3, api.LaneFast, outcome{next: HandedOver}},
		"one from the last resort": {fails(&buildgate.HandOver{}), 1, api.LaneFull, outcome{next: Retry}},
	} {
		job := &buildgate.Job{Toolchain: "x", Lane: c.lane, BuildLogic: api.LogicGate}
		o := Attempt{Job: job, Number: c.number, Max: 3, Log: slog.New(slog.DiscardHandler)}.Run(t.Context(), c.builder)
		if got := (outcome{o.Next, o.Result.Status, o.CacheKey != ""}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
