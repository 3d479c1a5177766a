// Package rounds ends a build: it says who can mend each diagnostic, and what is new or fixed since the base.
package rounds

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
)

// maxOpenBytes bounds the text of the diagnostics that a round keeps from its base. One beyond it is never listed as fixed.
const maxOpenBytes = 256 << 10

// NewBaseline returns the baseline of an ended build, and nil for one that has not ended.
func NewBaseline(base api.Build, language buildgate.Toolchain) *buildgate.Baseline {
	if !base.Status.Ended() {
		return nil
	}
	var open []api.Unchecked
	if base.Status != api.StatusError { // the gate's fault is nothing that a round could fix
		for _, d := range base.Diagnostics {
			if d.Code != api.CodeIdleRound { // it is about the round, and not the code
				open = append(open, api.Unchecked{Diagnostic: d, Needs: stageOf(d, base, language)})
			}
		}
	}
	b, size := &buildgate.Baseline{Counts: map[string]int{}, Cut: base.Cut && base.Counts.Omitted > 0, Complete: base.Complete}, 0
	for _, old := range append(open, base.Unchecked...) {
		b.Counts[fingerprint(old.Diagnostic)]++
		if slices.ContainsFunc(old.Places(), func(place api.Related) bool { return place.Cause }) {
			b.Caused = append(b.Caused, fingerprint(old.Diagnostic))
		}
		breakers := breakersOf(old.Diagnostic, base)
		old.Hint, old.Related, old.New, old.Test = "", nil, nil, 0
		if len(breakers) > 0 {
			old.SetPlaces(breakers)
		}
		const perDiagnostic = 128
		for _, place := range breakers {
			size += perDiagnostic + len(place.Message) + len(place.Path) + len(place.Author)
		}
		size += perDiagnostic + len(old.Message) + len(old.Path) + len(old.Author) + len(old.TestName)
		if size <= maxOpenBytes {
			b.Open = append(b.Open, old)
		}
	}
	b.Caused = slices.Compact(slices.Sorted(slices.Values(b.Caused)))
	return b
}

// RanSoFar names the tests that ran in a base. It carries them through a round that did not compile,
// so that such a round is no way to forget them.
func RanSoFar(job *buildgate.Job, build api.Build) []string {
	if !job.Pins() || !job.RunsSuite() {
		return nil
	}
	names := judge.NamesThatRan(cmp.Or(build.Tests, &api.TestReport{}).Results)
	names = append(names, cmp.Or(job.Baseline, &buildgate.Baseline{}).Ran...)
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	return names[:min(len(names), buildgate.MaxCases)]
}

func fingerprint(d api.Diagnostic) string {
	identity := fmt.Appendf(nil, "%q%q%q%q", d.Severity, d.Code, d.Path, d.Message)
	if d.TestName != "" { // a test that fails in another way is still the same failure
		identity = fmt.Appendf(nil, "%q", d.TestName)
	}
	sum := sha256.Sum256(identity)
	return hex.EncodeToString(sum[:8])
}

// mark says which of a round's diagnostics are new, and sorts those that it no longer has into fixed and unchecked.
// With no baseline, all are new.
func mark(job *buildgate.Job, build *api.Build) {
	build.Counts.Fixed = new(0)
	b := cmp.Or(job.Baseline, &buildgate.Baseline{})
	left, kept := maps.Clone(b.Counts), map[string]int{}
	for i, d := range build.Diagnostics {
		key := fingerprint(d)
		if left[key] > 0 || !b.Cut {
			build.Diagnostics[i].New = new(left[key] == 0)
		}
		if left[key] > 0 {
			left[key]--
			kept[key]++
		}
	}
	hides := brokeOthers(job, build.Diagnostics)
	for _, old := range b.Open {
		switch key := fingerprint(old.Diagnostic); {
		case kept[key] > 0:
			kept[key]--
		case isLetOff(build.Result, old.Diagnostic):
		case hides && isUntouched(job, old.Diagnostic), mayBeLeftOut(job, old.Diagnostic):
			old.Needs = api.StageBuild
			build.Unchecked = append(build.Unchecked, old)
		case hasChecked(build.Result, old):
			old.Related = nil
			build.Fixed = append(build.Fixed, old.Diagnostic)
		default:
			build.Unchecked = append(build.Unchecked, old)
		}
	}
	*build.Counts.Fixed = len(build.Fixed)
}
