package judge

import (
	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// score returns the share of the cases' weight that was earned. If they weigh nothing, it is 1 if all passed.
func score(cases []buildgate.Case, results []api.TestResult) float64 {
	spoiled := map[string]bool{}
	for i, c := range cases {
		spoiled[c.Group] = spoiled[c.Group] || results[i].Outcome != api.TestPassed
	}
	var earned, total float64
	for i, c := range cases {
		weight := 1.0
		if c.Weight != nil {
			weight = *c.Weight
		}
		if total += weight; results[i].Outcome == api.TestPassed && (c.Group == "" || !spoiled[c.Group]) {
			earned += weight
		}
	}
	switch {
	case total > 0:
		return earned / total
	case countTests(results).Passed == len(results):
		return 1
	}
	return 0
}
