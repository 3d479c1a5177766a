package grade

import (
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// maxKs bounds how many values of k one grade has.
const maxKs = 32

// Plan says how to grade. Its zero value asks for no grade.
type Plan struct {
	GroupBy string
	K       []int // rising
}

// ParsePlan reads a label's name, and a list such as "1,5,10". An empty list means 1.
func ParsePlan(groupBy, list string) (Plan, *api.Refusal) {
	switch {
	case groupBy == "" && list == "":
		return Plan{}, nil
	case groupBy == "":
		return Plan{}, api.Refuse(api.ReasonInvalidRequest, "group_by", "k needs a label to group by, whose value names each line's problem")
	case list == "":
		return Plan{GroupBy: groupBy, K: []int{1}}, nil
	}
	var ks []int
	for word := range strings.SplitSeq(list, ",") {
		k, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || k < 1 || len(ks) == maxKs {
			return Plan{}, api.Refuse(api.ReasonInvalidRequest, "k",
				"k must be at most %d whole numbers from 1 up, such as 1,5,10, and not %q", maxKs, diagnostics.Clip(list, 80))
		}
		ks = append(ks, k)
	}
	slices.Sort(ks)
	return Plan{GroupBy: groupBy, K: slices.Compact(ks)}, nil
}
