package buildgate

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/buildgate/buildgate/api"
)

// Baseline counts a base's listed diagnostics by a fingerprint that leaves out their position, so that one which only
// moved is the same.
type Baseline struct {
	Counts map[string]int `json:"counts"`
}

// NewBaseline returns the baseline of an ended build, and nil for one that has not ended.
func NewBaseline(base api.Build) *Baseline {
	if !base.Status.Ended() {
		return nil
	}
	b := &Baseline{Counts: map[string]int{}}
	if base.Status != api.StatusError { // the gate's fault is nothing that a round could fix
		for _, d := range base.Diagnostics {
			b.Counts[fingerprint(d)]++
		}
	}
	return b
}

func fingerprint(d api.Diagnostic) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q%q%q%q", d.Severity, d.Code, d.Path, d.Message))
	return hex.EncodeToString(sum[:8])
}

// mark says which diagnostics are new, and how many are gone. With no baseline, all are new.
func (b *Baseline) mark(result *api.Result) {
	left, fixed := map[string]int{}, 0
	if b != nil {
		for key, n := range b.Counts {
			left[key] = n
			fixed += n
		}
	}
	for i := range result.Diagnostics {
		key := fingerprint(result.Diagnostics[i])
		result.Diagnostics[i].New = new(left[key] == 0)
		if left[key] > 0 {
			left[key]--
			fixed--
		}
	}
	if result.Status != api.StatusPassed && result.Status != api.StatusFailed {
		fixed = 0 // nothing was judged
	}
	result.Counts.Fixed = &fixed
}
