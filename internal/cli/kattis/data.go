package kattis

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// settings are those of a group's testdata.yaml or test_group.yaml, or of a case's own file.
type settings struct {
	Args           words    `yaml:"args"`
	ValidatorArgs  words    `yaml:"output_validator_args"`
	ValidatorFlags words    `yaml:"output_validator_flags"`
	AcceptScore    *float64 `yaml:"accept_score"`
	GraderFlags    words    `yaml:"grader_flags"`

	// A group does not inherit these. The first is how drafts of 2023-07 wrote the other two.
	Scoring struct {
		Score       string `yaml:"score"`
		Aggregation string `yaml:"aggregation"`
	} `yaml:"scoring"`
	MaxScore    string `yaml:"max_score"`
	Aggregation string `yaml:"score_aggregation"`
}

// group is a folder below data.
type group struct {
	name     string
	settings settings
	cases    []*testCase
	groups   []*group
}

type testCase struct {
	api.Case
	validatorArgs []string
}

// all returns the cases of the group and of those below it, in the order of their paths.
func (g *group) all() []*testCase {
	cases := slices.Clone(g.cases)
	for _, below := range g.groups {
		cases = append(cases, below.all()...)
	}
	slices.SortFunc(cases, func(a, b *testCase) int {
		return slices.Compare(strings.Split(a.Name, "/"), strings.Split(b.Name, "/"))
	})
	return cases
}

// readSettings returns those of these files, over the ones that are inherited.
func (r *reader) readSettings(above settings, files ...string) (settings, error) {
	s := settings{Args: above.Args, ValidatorArgs: above.ValidatorArgs, GraderFlags: above.GraderFlags}
	for _, file := range files {
		if err := r.readYAML(file, &s); err != nil {
			return s, err
		}
	}
	if s.ValidatorFlags != nil {
		s.ValidatorArgs = s.ValidatorFlags
	}
	s.AcceptScore = cmp.Or(s.AcceptScore, above.AcceptScore)
	s.MaxScore, s.Aggregation = cmp.Or(s.MaxScore, s.Scoring.Score), cmp.Or(s.Aggregation, s.Scoring.Aggregation)
	return s, nil
}

func (r *reader) readGroup(ctx context.Context, dir string, above settings) (*group, error) {
	g := &group{name: strings.TrimPrefix(dir, "data/")}
	if !r.has(dir) {
		return g, nil
	}
	entries, err := fs.ReadDir(r.files, dir)
	if err == nil {
		g.settings, err = r.readSettings(above, dir+"/testdata.yaml", dir+"/test_group.yaml")
	}
	if err != nil {
		return nil, err
	}
	inputs, answers := map[string]string{}, map[string]string{}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") || dir == "data" && !slices.Contains([]string{"sample", "secret"}, strings.ToLower(entry.Name())) {
			continue
		}
		info, err := fs.Stat(r.files, name) // which follows a link
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		switch extension := strings.ToLower(path.Ext(name)); {
		case info.IsDir() && extension == ".files":
			return nil, fmt.Errorf("%s holds files for one case, which gate cannot give it", name)
		case info.IsDir():
			below, err := r.readGroup(ctx, name, g.settings)
			if err != nil {
				return nil, err
			}
			if len(below.cases)+len(below.groups) > 0 {
				g.groups = append(g.groups, below)
			}
		case extension == ".in":
			inputs[name[:len(name)-len(extension)]] = name
		case extension == ".ans":
			answers[name[:len(name)-len(extension)]] = name
		}
	}
	for _, stem := range slices.Sorted(maps.Keys(answers)) {
		if inputs[stem] == "" {
			return nil, fmt.Errorf("%s has no %s.in beside it", answers[stem], path.Base(stem))
		}
	}
	for _, stem := range slices.Sorted(maps.Keys(inputs)) {
		c, err := r.readCase(stem, inputs[stem], answers[stem], g.settings)
		if err != nil {
			return nil, err
		}
		g.cases = append(g.cases, c)
	}
	return g, nil
}

func (r *reader) readCase(stem, input, answer string, above settings) (*testCase, error) {
	if answer == "" && !r.config.is("interactive") {
		return nil, fmt.Errorf("%s has no %s.ans beside it", input, path.Base(stem))
	}
	own, err := r.readSettings(above, stem+".yaml")
	if err != nil {
		return nil, err
	}
	c := &testCase{validatorArgs: slices.Concat(r.config.ValidatorFlags, own.ValidatorArgs)}
	c.Name, c.Args, c.Expect.Stdout = strings.TrimPrefix(stem, "data/"), own.Args, new("")
	c.Hidden = !isSample(c.Name)
	if c.Stdin, err = r.text(input); err == nil && answer != "" {
		*c.Expect.Stdout, err = r.text(answer)
	}
	return c, err
}

func isSample(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return strings.EqualFold(top, "sample")
}
