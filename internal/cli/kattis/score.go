package kattis

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// weigh gives the cases their weights and groups. A problem that is not scored is one group: all of it, or nothing.
func (r *reader) weigh(data *group) error {
	if !r.config.is("scoring") {
		allOrNothing(data, 1)
		return nil
	}
	for _, g := range data.groups {
		var err error
		switch {
		case isSample(g.name):
			allOrNothing(g, 0)
		case r.config.isLegacy() || g.usesGraders():
			_, err = weighByGraders(g)
		default:
			err = weighByMaximum(g, 100, "sum")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// allOrNothing puts the whole score on the group's first case, since equal shares of it need not add up exactly.
func allOrNothing(g *group, score float64) {
	for _, c := range g.all() {
		c.Group, c.Weight, score = g.name, new(score), 0
	}
}

// usesGraders reports the legacy way of scoring, which early packages of the newer format kept.
func (g *group) usesGraders() bool {
	return g.settings.AcceptScore != nil || g.settings.GraderFlags != nil || slices.ContainsFunc(g.groups, (*group).usesGraders)
}

// weighByGraders works upwards from the score of each case, and returns the most that the group can earn.
func weighByGraders(g *group) (float64, error) {
	var scores []float64
	for _, c := range g.cases {
		c.Weight = new(*cmp.Or(g.settings.AcceptScore, new(1.0)))
		scores = append(scores, *c.Weight)
	}
	for _, below := range g.groups {
		score, err := weighByGraders(below)
		if err != nil {
			return 0, err
		}
		scores = append(scores, score)
	}
	var sum float64
	for _, score := range scores {
		sum += score
	}
	switch flags := g.settings.GraderFlags; {
	case slices.Contains(flags, "max"):
		return 0, fmt.Errorf("data/%s has the grader flag max, which gate cannot score", g.name)
	case slices.Contains(flags, "min"):
		allOrNothing(g, slices.Min(scores))
		return slices.Min(scores), nil
	case slices.Contains(flags, "avg"):
		for _, c := range g.all() {
			*c.Weight /= float64(len(scores))
		}
		return sum / float64(len(scores)), nil
	}
	return sum, nil
}

// weighByMaximum works downwards from the most that a group can earn. Parts that state no score share what is left.
func weighByMaximum(g *group, score float64, usual string) error {
	score, _, err := g.maximum(score)
	if err != nil {
		return err
	}
	switch aggregation := cmp.Or(g.settings.Aggregation, usual); aggregation {
	case "pass-fail", "min":
		allOrNothing(g, score)
		return nil
	case "sum":
	default:
		return fmt.Errorf("data/%s has the aggregation %.40q, which gate cannot score", g.name, aggregation)
	}
	sharing := len(g.cases)
	for _, below := range g.groups {
		own, stated, err := below.maximum(0)
		if err != nil {
			return err
		}
		if score -= own; !stated {
			sharing++
		}
	}
	share := max(score, 0) / float64(max(sharing, 1))
	for _, c := range g.cases {
		c.Weight = &share
	}
	for _, below := range g.groups {
		if err := weighByMaximum(below, share, "pass-fail"); err != nil {
			return err
		}
	}
	return nil
}

func (g *group) maximum(otherwise float64) (score float64, stated bool, err error) {
	if g.settings.MaxScore == "" {
		return otherwise, false, nil
	}
	score, err = strconv.ParseFloat(g.settings.MaxScore, 64)
	if err != nil || !(score >= 0 && score <= 1e12) {
		return 0, false, fmt.Errorf("data/%s has the score %.40q, and gate can only count up to a number", g.name, g.settings.MaxScore)
	}
	return score, true, nil
}
