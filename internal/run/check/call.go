package check

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/run"
)

// A harness reads a line for each call: the list of arguments or, if it is native, a list of that and the named ones. It
// answers each with a line, which is one of:
//
//	{"value": ...}
//	{"raised": ["its name", "a base's name", ...], "message": "..."}   and its runtime's usual report on standard error
//	{"unfit": "why the arguments or the result are no plain data of the right types"}
//	{"missing": true}
//
// The code shares the harness's process, and can forge any of them. That gains it no more than returning a value does.

const (
	// maxValueParts leaves room for tags.
	maxValueParts = 2 * buildgate.MaxValueParts
	shownReturned = 1024
	shownMessage  = 300
)

// Call checks what a function returns for one case.
type Call struct {
	Function run.Function
	Tests    *buildgate.Tests
	Case     buildgate.Case

	// Judge sets these. Returned is the start of the value, Raised says that there was an exception, and Missing that
	// there is no such function.
	Returned        string
	Raised, Missing bool

	unfit  error
	answer bytes.Buffer
}

// Prepare implements Check.
func (c *Call) Prepare(start *run.Start) {
	start.Channel, start.Stream, start.Stdout = true, c.Tests.OutputBytes, func() io.Writer {
		c.answer.Reset()
		return &c.answer
	}
	positional, named := value{kind: '['}, value{kind: '{'}
	if len(c.Case.Stdin) > 0 {
		given, _, err := parse(c.Case.Stdin, maxValueParts)
		if c.unfit = err; given.kind == '{' {
			named = given
		} else {
			positional = given
		}
	}
	if c.Function.Native {
		positional, named = positional.escaped(), named.escaped()
	}
	if c.unfit == nil {
		start.Stdin, c.unfit = request(c.Function, positional, named)
	}
}

// request returns the line that asks for a call.
func request(function run.Function, positional, named value) ([]byte, error) {
	if function.Native {
		return append(value{kind: '[', items: []value{positional, named}}.append(nil, math.MaxInt), '\n'), nil
	}
	for pair := range slices.Chunk(named.items, 2) {
		if at := slices.Index(function.Parameters, pair[0].text); at < len(positional.items) {
			return nil, fmt.Errorf("the function has no parameter left that is named %s; it has (%s)", pair[0].shown(shownValue), strings.Join(function.Parameters, ", "))
		}
	}
	for range len(named.items) / 2 {
		name := function.Parameters[len(positional.items)]
		argument, given := named.member(name)
		if !given {
			return nil, errors.New("there is no argument for the parameter " + name)
		}
		positional.items = append(positional.items, argument)
	}
	if !positional.isJSON() {
		return nil, errors.New("only JSON's values, tuples and sets can be passed to this language, not " + positional.shown(shownValue))
	}
	return append(positional.append(nil, math.MaxInt), '\n'), nil
}

// Judge implements Check.
func (c *Call) Judge(done Ended) (api.TestOutcome, string) {
	line, _, whole := bytes.Cut(c.answer.Bytes(), []byte("\n"))
	switch {
	case !Exited(done.Process, 0):
		return Explain(done, 0)
	case c.unfit != nil && !whole:
		return api.TestCrashed, "the arguments do not fit: " + c.unfit.Error()
	case !whole:
		return api.TestCrashed, leftEarly
	}
	want, parts, _ := parse(c.Case.Stdout, maxValueParts) // it was admitted
	answer, _, err := parse(line, min(4*parts+100_000, maxValueParts))
	if errors.Is(err, errTooLarge) {
		return api.TestWrongOutput, "it is far larger than the expected value"
	}
	if got, returned := answer.member("value"); returned && err == nil && c.unfit == nil {
		got = got.untagged(false)
		c.Returned = got.shown(shownReturned)
		switch place, what := (values{c.Tests.Tolerance, c.Tests.IgnoreCase}).difference(want, got); {
		case what == "":
			return api.TestPassed, ""
		case place == "":
			return api.TestWrongOutput, what
		default:
			return api.TestWrongOutput, "at " + diagnostics.Clip(place, shownMessage) + ": " + what
		}
	}
	return c.explain(answer)
}

const leftEarly = "the program exited before the function had returned"

func (c *Call) explain(answer value) (api.TestOutcome, string) {
	_, c.Missing = answer.member("missing")
	if why, unfit := answer.member("unfit"); unfit {
		return api.TestCrashed, diagnostics.Clip(why.text, shownMessage)
	}
	if names, _ := answer.member("raised"); len(names.items) > 0 {
		message, _ := answer.member("message")
		c.Raised = true
		return api.TestCrashed, firstLine(strings.TrimSuffix(names.items[0].text+": "+message.text, ": "))
	}
	return api.TestCrashed, "the program wrote to the gate's own descriptor"
}
