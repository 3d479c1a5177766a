package kattis

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/buildgate/buildgate/api"
)

// config is what judging needs of problem.yaml.
type config struct {
	Version        string `yaml:"problem_format_version"`
	Type           words  `yaml:"type"`
	Validation     words  `yaml:"validation"`
	ValidatorFlags words  `yaml:"validator_flags"`
	Limits         struct {
		Seconds  float64 `yaml:"time_limit"`
		MemoryMB int64   `yaml:"memory"`
		OutputMB int64   `yaml:"output"`
	} `yaml:"limits"`
}

// words are written as a list, or as one string with blanks between them.
type words []string

func (w *words) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind != yaml.ScalarNode {
		return node.Decode((*[]string)(w))
	}
	*w = append(words{}, strings.Fields(node.Value)...)
	return nil
}

// is reports whether the problem's type or its validation has this word.
func (c config) is(word string) bool {
	return slices.ContainsFunc(slices.Concat(c.Type, c.Validation), func(w string) bool { return strings.EqualFold(w, word) })
}

func (c config) isLegacy() bool { return c.Version == "" || strings.HasPrefix(c.Version, "legacy") }

func (r *reader) readConfig() error {
	if !r.has("problem.yaml") {
		return errors.New("it has no problem.yaml, so it is not a problem package in the Kattis format")
	}
	if err := r.readYAML("problem.yaml", &r.config); err != nil {
		return err
	}
	c := r.config
	if !c.isLegacy() && !strings.HasPrefix(c.Version, "2023-07") && !strings.HasPrefix(c.Version, "2025") {
		return fmt.Errorf("problem.yaml has the unknown problem_format_version %.40q; the known ones are legacy, 2023-07 and 2025-09", c.Version)
	}
	for _, word := range slices.Concat(c.Type, c.Validation) {
		if !slices.Contains([]string{"pass-fail", "scoring", "interactive", "default", "custom"}, strings.ToLower(word)) {
			return fmt.Errorf("problem.yaml has the type or validation %.40q, which gate cannot judge", word)
		}
	}
	for _, folder := range []string{"include", "graders", "static_validator"} {
		if r.has(folder) {
			return fmt.Errorf("it has the folder %s, which gate cannot use, and without which a verdict could be wrong", folder)
		}
	}
	return nil
}

// readYAML leaves into as it is if there is no such file.
func (r *reader) readYAML(name string, into any) error {
	if !r.has(name) {
		return nil
	}
	text, err := r.text(name)
	if err != nil {
		return err
	}
	if err := yaml.Unmarshal([]byte(text), into); err != nil {
		return fmt.Errorf("%s: %s", name, strings.Join(strings.Fields(err.Error()), " "))
	}
	return nil
}

// ClockMS is the limit on the clock that goes with a problem's time limit, which is on the processor's time.
func ClockMS(cpuMS int64) int64 { return 2*cpuMS + 1000 }

// limits leaves to the gate those that the package does not state.
func (r *reader) limits() (api.Tests, error) {
	limits := r.config.Limits
	if limits.Seconds == 0 && r.has(".timelimit") {
		text, err := r.text(".timelimit")
		if err != nil {
			return api.Tests{}, err
		}
		if limits.Seconds, err = strconv.ParseFloat(strings.TrimSpace(text), 64); err != nil {
			return api.Tests{}, errors.New(".timelimit must hold a number of seconds")
		}
	}
	const most = 1 << 30
	for _, limit := range []float64{limits.Seconds, float64(limits.MemoryMB), float64(limits.OutputMB)} {
		if !(limit >= 0 && limit < most) {
			return api.Tests{}, fmt.Errorf("the limit %v is out of range", limit)
		}
	}
	tests := api.Tests{Launch: api.Launch{
		CPUMS: int64(math.Ceil(limits.Seconds * 1000)), MemoryMB: limits.MemoryMB, OutputBytes: limits.OutputMB << 20,
	}}
	if tests.CPUMS > 0 {
		tests.TimeoutMS = ClockMS(tests.CPUMS)
	}
	return tests, nil
}
