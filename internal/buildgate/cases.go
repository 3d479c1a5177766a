package buildgate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/buildgate/buildgate/api"
)

// MaxCases bounds a submission's cases, and the names that a suite requires.
const MaxCases = 1000

// MaxValueParts bounds the items, names and values in one case's arguments, and in what it expects. The worker holds them all.
const MaxValueParts = 2_000_000

// Tests are a job's tests, with the defaults filled. They have Data, a Suite, or a Checker that is a script.
type Tests struct {
	api.Launch
	TimeoutMS int64 `json:"timeout_ms"`
	// TotalMS is the operator's bound on all the cases together, and BudgetMS the caller's, if there is one.
	TotalMS       int64       `json:"total_ms"`
	BudgetMS      int64       `json:"budget_ms,omitempty"`
	Compare       api.Compare `json:"compare,omitempty"`
	Tolerance     *float64    `json:"tolerance,omitempty"`
	StopOnFailure bool        `json:"stop_on_failure,omitempty"`
	Suite         *api.Suite  `json:"suite,omitempty"`
	IgnoreCase    bool        `json:"ignore_case,omitempty"`
	Call          string      `json:"call,omitempty"`
	Checker       *Checker    `json:"checker,omitempty"`
	// Data holds the cases, and is Hidden if any of them is. It is stored as a source is, so that all the samples of one
	// problem share it. Its content is a line of JSON that lists them, and then each one's input and expected output.
	Data *File `json:"data,omitempty"`
}

// Budget is the time, in milliseconds, that all the cases have together.
func (t *Tests) Budget() int64 { return cmp.Or(t.BudgetMS, t.TotalMS) }

// OnlyExit reports tests that are a run by another name: one case, with no input, of which only the exit code is judged.
func (t *Tests) OnlyExit() bool {
	const oneBareCase = 1 << 10
	if t == nil || t.Data == nil || t.Checker != nil || len(t.Data.Content) > oneBareCase {
		return false
	}
	cases, _ := t.Cases() // whoever runs damaged cases reports them
	return len(cases) == 1 && len(cases[0].Stdin) == 0 && !cases[0].Compared
}

// Case is one start of the program. Its bytes are part of the job's data, and must not be changed.
type Case struct {
	Name     string   `json:"name"`
	Args     []string `json:"args,omitempty"`
	ExitCode int      `json:"exit_code,omitempty"`
	Hidden   bool     `json:"hidden,omitempty"`
	Weight   *float64 `json:"weight,omitempty"`
	Group    string   `json:"group,omitempty"`
	// Compared says that the output must be Stdout. For a call, Stdin has the arguments and Stdout the value, as JSON.
	Compared      bool   `json:"compared,omitempty"`
	Stdin, Stdout []byte `json:"-"`
}

type packedCase struct {
	Case
	StdinBytes  int `json:"stdin_bytes,omitempty"`
	StdoutBytes int `json:"stdout_bytes,omitempty"`
}

// PackCases returns the Data of [Tests] with these cases.
func PackCases(cases []api.Case) *File {
	index, streams := make([]packedCase, len(cases)), []string{}
	size, hidden := 0, false
	for i, c := range cases {
		stdin, stdout := cmp.Or(c.Stdin, string(c.Arguments)), *cmp.Or(c.Expect.Stdout, new(string(c.Expect.Value)))
		index[i] = packedCase{
			Case: Case{
				Name: cmp.Or(c.Name, strconv.Itoa(i+1)), Args: c.Args, ExitCode: c.Expect.ExitCode,
				Hidden: c.Hidden, Compared: c.Expect.Stdout != nil || c.Expect.Value != "", Weight: c.Weight, Group: c.Group,
			},
			StdinBytes: len(stdin), StdoutBytes: len(stdout),
		}
		streams, size, hidden = append(streams, stdin, stdout), size+len(stdin)+len(stdout), hidden || c.Hidden
	}
	content, _ := json.Marshal(index) // strings and numbers cannot fail
	content = append(slices.Grow(content, size+1), '\n')
	for _, stream := range streams {
		content = append(content, stream...)
	}
	data := NewFile("tests.cases", content)
	data.Hidden = hidden
	return &data
}

var errDamagedCases = errors.New("the stored cases are damaged")

// Cases unpacks the cases without copying their bytes. A script is one case.
func (t *Tests) Cases() ([]Case, error) {
	if t.HasScript() {
		return []Case{{Name: "script", Hidden: t.Checker.Hidden}}, nil
	}
	line, rest, _ := bytes.Cut(t.Data.Content, []byte("\n"))
	var index []packedCase
	if json.Unmarshal(line, &index) != nil {
		return nil, errDamagedCases
	}
	cases := make([]Case, len(index))
	for i, packed := range index {
		in, end := packed.StdinBytes, packed.StdinBytes+packed.StdoutBytes
		if in < 0 || end < in || end > len(rest) {
			return nil, errDamagedCases
		}
		cases[i] = packed.Case
		cases[i].Stdin, cases[i].Stdout, rest = rest[:in], rest[in:end], rest[end:]
	}
	return cases, nil
}
