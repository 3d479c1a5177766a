package store

import (
	"cmp"
	"context"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
)

// StatsSteps returns the steps, in seconds, that figures are kept for. lua/lib/stats.lua has the same.
func StatsSteps() []int { return []int{10, 60, 900} }

// StatsPoints is how many points are kept for each step. lua/lib/stats.lua has the same.
const StatsPoints = 96

const mostCodes = 10

// Stats returns a tenant's figures for that many of the latest steps.
func (s *Store) Stats(ctx context.Context, tenant string, step, points int) (api.Stats, error) {
	r, err := s.run(ctx, "stats", tenant, step, points)
	if err != nil {
		return api.Stats{}, err
	}
	stats := api.Stats{Unfinished: r.at(0).int(), StoredBytes: r.at(1).int64(), StepSeconds: step, TopErrors: []api.CodeCount{}}
	codes, allLatencies := map[string]int{}, map[int64]int{}
	for i, item := range r.at(3).list() {
		fields, latencies := item.pairs(0), map[int64]int{}
		for name, count := range fields {
			if code, ok := strings.CutPrefix(name, "code:"); ok {
				codes[code] += count.int()
			} else if bucket, ok := strings.CutPrefix(name, "ms:"); ok {
				latencies[reply{bucket}.int64()] = count.int()
				allLatencies[reply{bucket}.int64()] += count.int()
			}
		}
		stats.Points = append(stats.Points, api.Point{
			At:     time.Unix(r.at(2).int64()+int64(i*step), 0).UTC(),
			Passed: fields["passed"].int(), Failed: fields["failed"].int(),
			Error: fields["error"].int(), Cancelled: fields["cancelled"].int(),
			P50MS: quantile(latencies, 0.5), P99MS: quantile(latencies, 0.99), QueueDepth: fields["depth"].int(),
		})
	}
	stats.P50MS, stats.P99MS = quantile(allLatencies, 0.5), quantile(allLatencies, 0.99)
	last := &stats.Points[len(stats.Points)-1]
	last.QueueDepth = max(last.QueueDepth, stats.Unfinished)
	for code, count := range codes {
		stats.TopErrors = append(stats.TopErrors, api.CodeCount{Code: code, Count: count})
	}
	slices.SortFunc(stats.TopErrors, func(a, b api.CodeCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Code, b.Code)) })
	stats.TopErrors = stats.TopErrors[:min(len(stats.TopErrors), mostCodes)]
	return stats, nil
}

// latencyBucket rounds up to one of four edges for each doubling, so a figure is at most a fifth too high.
func latencyBucket(ms int64) int64 {
	return int64(math.Ceil(math.Exp2(math.Ceil(4*math.Log2(float64(max(ms, 1)))) / 4)))
}

func quantile(buckets map[int64]int, q float64) int64 {
	total, seen := 0, 0
	for _, count := range buckets {
		total += count
	}
	for _, edge := range slices.Sorted(maps.Keys(buckets)) {
		seen += buckets[edge]
		if float64(seen) >= q*float64(total) {
			return edge
		}
	}
	return 0
}

// Only what looks like a code is counted, since a build's own logic can put any text there.
var plainCode = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,32}$`)

func errorCodes(build api.Build) []string {
	var codes []string
	for _, d := range build.Diagnostics {
		if d.Severity == api.SeverityError && len(codes) < mostCodes && !slices.Contains(codes, d.Code) && plainCode.MatchString(d.Code) {
			codes = append(codes, d.Code)
		}
	}
	return codes
}
