package lanes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

func TestOtherLimitsKeepTheFastLaneAndItsWarmCompiler(t *testing.T) {
	g := newOwnGate(t)
	for i, step := range []struct {
		limits api.Limits
		seen   string // from inside the sandbox
	}{
		{api.Limits{CPUs: 1}, "1024 MiB without swap, 256 processes, 1 CPUs"},
		{api.Limits{MemoryMB: 512, Pids: 100, CPUs: 0.5}, "512 MiB without swap, 100 processes, 0.5 CPUs"},
		{api.Limits{MemoryMB: 2048, CPUs: 1}, "1024 MiB without swap, 256 processes, 1 CPUs"},
		{api.Limits{}, "1024 MiB without swap, 256 processes"},
	} {
		submission := files{"A.cs": fmt.Sprintf("class A%d { }", i)}.submission()
		submission.Limits = step.limits
		isolation := g.expect(submission, "passed fast").Evidence.Isolation
		saw := func(check api.Check) bool { return strings.HasPrefix(check.Detail, step.seen) }
		if !slices.ContainsFunc(isolation.Checks, saw) || isolation.Reused != (i > 0) || isolation.Claim != api.ClaimVerified {
			t.Errorf("%+v: %+v", step.limits, isolation)
		}
	}
}

// doubling has constants that are each twice as long as the one before. With 23, the compiler needs over 1 GiB.
func doubling(times int) api.Submission {
	source := `class A { static int F() { const string S0 = "0123456789abcdef";`
	for i := 1; i <= times; i++ {
		source += fmt.Sprintf(" const string S%d = S%d + S%[2]d;", i, i-1)
	}
	return files{"A.cs": source + fmt.Sprintf(" return S%d == S%d ? 1 : 2; } }", times, times-1)}.submission()
}

func TestACompilerThatHoldsOnlyGarbageServesOn(t *testing.T) {
	g := newOwnGate(t)
	g.expect(doubling(22), "passed fast")
	if !g.expect(files{"B.cs": "class B { }"}.submission(), "passed fast").Evidence.Isolation.Reused {
		t.Error("the compiler was replaced")
	}
}

func TestALimitBindsTheFastLaneAndMoreMemoryIsGivenWhereItIsNeeded_long(t *testing.T) {
	g := newOwnGate(t)
	hungry := doubling(23)
	for _, step := range []struct {
		memoryMB int64
		want     api.Cause
	}{{512, api.CauseLimit}, {1024, api.CauseLimit}, {40, api.CauseLimit}, {4096, ""}} {
		hungry.Limits.MemoryMB = step.memoryMB
		if build := g.build(hungry); build.Cause != step.want || build.Lane != api.LaneFast {
			t.Errorf("with %d MiB: %s %s %+v", step.memoryMB, build.Lane, build.Cause, build.Diagnostics)
		}
	}
}
