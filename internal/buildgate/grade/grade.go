// Package grade turns the verdicts of a batch into pass@k, for the command and the service alike. It only counts, and
// knows nothing of where the verdicts are kept.
package grade

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/buildgate/buildgate/api"
)

// Grader takes a batch's lines in any order. It keeps two numbers for each group, and nothing for a line.
type Grader struct {
	plan Plan
	// A group is known by the digest of its label's value, so that long values cost no more memory than short ones.
	groups           map[[sha256.Size]byte]group
	leftOut          api.GradeLeftOut
	lacking, refused int
}

type group struct{ samples, passed int }

// New returns a grader that has seen no line.
func New(plan Plan) *Grader {
	return &Grader{plan: plan, groups: map[[sha256.Size]byte]group{}}
}

// Mark is what a grade needs of one line.
type Mark struct {
	// Label is its value of the plan's label, and is empty if it has none.
	Label  string
	Status api.Status
	// LackedPackages is as [MissingPackages] reports it.
	LackedPackages bool
	// Refusal is that of a refused line, and needs only what [BlamesSample] reads.
	Refusal api.Refusal
}

// Add counts one line.
func (g *Grader) Add(mark Mark) {
	var line group
	switch mark.Status {
	case api.StatusPassed:
		line = group{samples: 1, passed: 1}
	case api.StatusFailed:
		line = group{samples: 1}
	case api.StatusError:
		g.leftOut.Error++
	case api.StatusCancelled:
		g.leftOut.Cancelled++
	case api.LineRefused:
		if mark.Label != "" && BlamesSample(mark.Refusal) {
			line = group{samples: 1}
			g.refused++
		} else {
			g.leftOut.Refused++
		}
	default:
		g.leftOut.Unfinished++
	}
	if mark.Label == "" {
		g.leftOut.Unlabelled += line.samples
		return
	}
	if mark.LackedPackages {
		g.lacking++
	}
	// A line with no verdict still makes its group, so that a problem which lost all its samples does not vanish.
	key := sha256.Sum256([]byte(mark.Label))
	before := g.groups[key]
	g.groups[key] = group{samples: before.samples + line.samples, passed: before.passed + line.passed}
}

// Grade returns the grade of the lines so far.
func (g *Grader) Grade() api.Grade {
	grade := api.Grade{GroupBy: g.plan.GroupBy, Groups: len(g.groups), LackedPackages: g.lacking, RefusedSamples: g.refused, LeftOut: g.leftOut}
	alike := map[group]int{}
	for _, one := range g.groups {
		alike[one]++
		grade.Samples += one.samples
		grade.Passed += one.passed
	}
	for _, k := range g.plan.K {
		grade.PassAtK = append(grade.PassAtK, mean(alike, k))
	}
	return grade
}

// mean adds the groups up in a fixed order, so that the same verdicts always give the same digits.
func mean(alike map[group]int, k int) api.PassAtK {
	bySize := func(a, b group) int {
		return cmp.Or(cmp.Compare(a.samples, b.samples), cmp.Compare(a.passed, b.passed))
	}
	result, sum := api.PassAtK{K: k}, 0.0
	for _, one := range slices.SortedFunc(maps.Keys(alike), bySize) {
		if one.samples < k {
			result.TooFew += alike[one]
			continue
		}
		result.Groups += alike[one]
		sum += float64(alike[one]) * one.passAt(k)
	}
	if result.Groups > 0 {
		result.Value = new(sum / float64(result.Groups))
	}
	return result
}

// passAt is 1 - C(failed, k) / C(samples, k). It is written as a product, since the binomials would overflow.
func (g group) passAt(k int) float64 {
	failed := g.samples - g.passed
	if failed < k {
		return 1
	}
	allFail := 1.0
	for drawn := range k {
		allFail *= float64(failed-drawn) / float64(g.samples-drawn)
	}
	return 1 - allFail
}
