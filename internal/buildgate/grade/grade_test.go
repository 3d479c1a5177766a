package grade_test

import (
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/grade"
)

func add(g *grade.Grader, label string, passed, failed int) {
	for range passed {
		g.Add(grade.Mark{Label: label, Status: api.StatusPassed})
	}
	for range failed {
		g.Add(grade.Mark{Label: label, Status: api.StatusFailed})
	}
}

func passAt(k, samples, passed int) float64 {
	g := grade.New(grade.Plan{GroupBy: "problem", K: []int{k}})
	add(g, "one", passed, samples-passed)
	return *g.Grade().PassAtK[0].Value
}

func TestPassAtKIsTheShareOfAllDrawsThatHoldAPass(t *testing.T) {
	const samples = 9
	for passed := range samples + 1 {
		var draws, good [samples + 1]float64
		for draw := range uint(1 << samples) {
			draws[bits.OnesCount(draw)]++
			if draw&(1<<passed-1) != 0 {
				good[bits.OnesCount(draw)]++
			}
		}
		for k := 1; k <= samples; k++ {
			if got, want := passAt(k, samples, passed), good[k]/draws[k]; math.Abs(got-want) > 1e-12 {
				t.Errorf("pass@%d with %d passes is %v, want %v", k, passed, got, want)
			}
		}
	}
}

func TestALargeGroupDoesNotOverflow(t *testing.T) {
	if got := passAt(50_000, 100_000, 1); math.Abs(got-0.5) > 1e-9 {
		t.Errorf("got %v", got)
	}
}

func TestOnlyLabelledVerdictsAreSamplesAndTheRestIsCounted(t *testing.T) {
	g := grade.New(grade.Plan{GroupBy: "problem", K: []int{1, 3, 5}})
	add(g, "a", 1, 3)
	add(g, "b", 2, 0)
	add(g, "", 1, 1)
	for _, status := range []api.Status{api.StatusError, api.StatusCancelled, api.LineRefused, api.StatusQueued, api.StatusRunning} {
		g.Add(grade.Mark{Label: "b", Status: status})
	}
	g.Add(grade.Mark{Label: "lost", Status: api.StatusError})
	g.Add(grade.Mark{Label: "", Status: api.StatusError})

	got := g.Grade()
	leftOut := api.GradeLeftOut{Error: 3, Refused: 1, Cancelled: 1, Unfinished: 2, Unlabelled: 2}
	if got.Groups != 3 || got.Samples != 6 || got.Passed != 3 || got.LeftOut != leftOut {
		t.Errorf("got %+v", got)
	}
	one, three, five := got.PassAtK[0], got.PassAtK[1], got.PassAtK[2]
	if *one.Value != 0.625 || one.TooFew != 1 || *three.Value != 0.75 || three.Groups != 1 || five.Value != nil || five.TooFew != 3 {
		t.Errorf("got %+v, with the values %v and %v", got.PassAtK, *one.Value, *three.Value)
	}
}

func TestARefusalOfWhatTheModelWroteIsAFailedSample(t *testing.T) {
	for refusal, want := range map[*api.Refusal]float64{
		api.Refuse(api.ReasonTooLarge, "files[0]", "files[0] is larger"):                   0.5,
		api.Refuse(api.ReasonProtectedBoundary, "delete", "it has an owner"):               0.5,
		api.Refuse(api.ReasonInvalidRequest, "files[2].patch", "the patch does not apply"): 0.5,
		api.Refuse(api.ReasonInvalidRequest, "patch", "patch needs base"):                  1,
		api.Refuse(api.ReasonTooLarge, "tests.cases", "the cases are larger"):              1,
		api.Refuse(api.ReasonInsufficientScope, "files", "the token lacks the scope"):      1,
		api.Refuse(api.ReasonNotFound, "base", "the base has expired"):                     1,
	} {
		g := grade.New(grade.Plan{GroupBy: "problem", K: []int{1}})
		add(g, "a", 1, 0)
		g.Add(grade.Mark{Label: "a", Status: api.LineRefused, Refusal: *refusal})
		if got := g.Grade(); *got.PassAtK[0].Value != want || got.RefusedSamples+got.LeftOut.Refused != 1 {
			t.Errorf("%v: got %+v", refusal, got)
		}
	}
}

func TestAListOfKIsSortedAndABadOneIsRefused(t *testing.T) {
	plan, refusal := grade.ParsePlan("problem", "10, 1,5,1")
	if refusal != nil || !slices.Equal(plan.K, []int{1, 5, 10}) {
		t.Errorf("got %v, %v", plan, refusal)
	}
	for _, list := range []string{"0", "-1", "1,", "1.5", "ten", strings.Repeat("1,", 40) + "1"} {
		if _, refusal := grade.ParsePlan("problem", list); refusal == nil {
			t.Errorf("%q was taken", list)
		}
	}
	if _, refusal := grade.ParsePlan("", "1"); refusal == nil {
		t.Error("k was taken with no label")
	}
}
