package main

import (
	"fmt"

	"github.com/buildgate/buildgate/api"
)

func (b *bench) large() {
	w := work{files: 200, fresh: 1}
	recipe := measure(3, 1, nil, b.recipe(w))
	measure(6, 1, nil, b.through(w))
	b.faster("200 files sent again, one with new types", b.profile("200 files", w, 24, nil), recipe, 25)

	timed := func(files int) times {
		round := b.rounds(files)
		measure(12, 1, nil, round)
		return measure(40, 1, nil, round)
	}
	few := timed(200)
	b.faster("a round that changes one method of 200 files", few, recipe, 40)
	many := timed(2000)
	b.within("the same, of 2,000 files", many, fmt.Sprint("200 files ", few), many.p50()/few.p50(), 3)
}

// rounds builds a project, and returns what makes the next round on it. That is for one caller.
func (b *bench) rounds(files int) func(int) {
	base := b.build(work{files: files, oneBody: true}, 0).ID
	return func(n int) {
		changed, broken := work{files: 1, oneBody: true, bare: true}.submission(n)
		build := b.gate.Build(api.Submission{Base: base, Files: changed.Files})
		b.verify(build, broken)
		base = build.ID
	}
}
