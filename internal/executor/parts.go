package executor

import (
	"context"
	"fmt"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// compileParts builds the job's other languages in turn, in what is left of its time, and reports whether all pass.
func (b *bench) compileParts(ctx context.Context) (pass bool, err error) {
	pass = true
	for _, part := range b.job.CheckedParts() {
		if b.seen.TimedOut {
			return false, nil
		}
		s, err := b.executor.station(ctx, part.Toolchain)
		if err != nil {
			return false, fmt.Errorf("the toolchain %s: %w", part.Toolchain, err)
		}
		other := b.executor.newBench(s, b.job.PartJob(part), nil)
		other.left = b.left
		built, err := s.driver.Compile(ctx, other)
		if err != nil {
			return false, err
		}
		other.seen.Compilation = built.Compilation
		if err := other.compilePublic(ctx); err != nil {
			return false, err
		}
		seen := buildgate.PartObservation{Job: other.job, Observation: other.seen}
		b.left, b.seen.Parts, pass = other.left, append(b.seen.Parts, seen), pass && judge.PartFailure(seen) == ""
		if its := other.seen.Isolation; its != nil && its.Claim != api.ClaimVerified {
			b.seen.Image, b.seen.Isolation = other.seen.Image, its
		}
		if built.TimedOut {
			break
		}
	}
	return pass, nil
}

// addHints has each toolchain advise on the diagnostics in its own files.
func (b *bench) addHints(list []api.Diagnostic) {
	parts, places := b.job.CheckedParts(), map[int][]int{}
	for i, d := range list {
		owner := slices.IndexFunc(parts, func(part buildgate.Part) bool { return part.Has(d.Path) })
		places[owner] = append(places[owner], i)
	}
	for owner, indexes := range places {
		var language toolchain.Toolchain = b.language
		job := b.job
		if owner >= 0 {
			language, _ = registry.Find(parts[owner].Toolchain)
			job = job.PartJob(parts[owner])
		}
		its := make([]api.Diagnostic, len(indexes))
		for i, index := range indexes {
			its[i] = list[index]
		}
		language.AddHints(job, its)
		for i, index := range indexes {
			list[index] = its[i]
		}
	}
}
