package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/buildgate/buildgate/api"
)

func testTool() *mcp.Tool {
	return &mcp.Tool{
		Name: "test",
		Description: "Compile code as the build tool does and, if it compiles, test it in an offline sandbox. " +
			"With cases, the program starts once for each, and its output is compared. With suite, the language's own test runner runs. " +
			"With call, the cases or a Python script call one function. A checker judges output that has several right forms. " +
			"With none of these, a base's tests run again; with no base, the suite runs. " +
			"Returns the first failures, with input, expected and actual output.",
		Annotations: sandboxed("Build and test code"),
	}
}

type testInput struct {
	buildInput
	Cases         []testCase   `json:"cases,omitempty" jsonschema:"inputs for the program, each with what it must print; with call, arguments and the value to return"`
	Suite         *testSuite   `json:"suite,omitempty" jsonschema:"{} runs the tests among the files; not with cases"`
	Call          string       `json:"call,omitempty" jsonschema:"a function, as name or Class.method, for the cases or the script to call; the code then needs no main"`
	Script        string       `json:"script,omitempty" jsonschema:"with call, in place of cases: Python assertions, in which the function has its own name and the name candidate"`
	Checker       *testChecker `json:"checker,omitempty" jsonschema:"a program that judges each case in place of the comparison"`
	Hidden        bool         `json:"hidden,omitempty" jsonschema:"no answer shows the script, or any case"`
	Compare       string       `json:"compare,omitempty" jsonschema:"lines (the default) ignores blanks at line ends; or tokens, or exact"`
	Tolerance     *float64     `json:"tolerance,omitempty" jsonschema:"with compare tokens or with call: how far two numbers may differ"`
	IgnoreCase    bool         `json:"ignore_case,omitempty" jsonschema:"compare text without regard to letter case"`
	StopOnFailure bool         `json:"stop_on_failure,omitempty" jsonschema:"run no case after the first that fails"`
	TestTimeoutMS int64        `json:"test_timeout_ms,omitempty" jsonschema:"the time limit of each case, or of the whole script or suite"`
	TotalMS       int64        `json:"total_ms,omitempty" jsonschema:"the time limit of all the cases together"`
}

type testCase struct {
	Name      string     `json:"name,omitempty"`
	Args      []string   `json:"args,omitempty" jsonschema:"the program's arguments"`
	Stdin     string     `json:"stdin,omitempty" jsonschema:"the program's standard input"`
	Arguments any        `json:"arguments,omitempty" jsonschema:"with call: a list, or an object for named arguments"`
	Expect    testExpect `json:"expect,omitzero"`
	Weight    *float64   `json:"weight,omitempty" jsonschema:"its part in the score; 1 by default"`
	Group     string     `json:"group,omitempty" jsonschema:"the cases of one group earn their weights only if all of them pass"`
	Hidden    bool       `json:"hidden,omitempty" jsonschema:"no answer shows its input or output"`
}

type testExpect struct {
	Stdout   *string `json:"stdout,omitempty" jsonschema:"what the program must print"`
	ExitCode int     `json:"exit_code,omitempty" jsonschema:"0 by default"`
	Value    any     `json:"value,omitempty" jsonschema:"with call: any JSON, which the function must return"`
}

type testChecker struct {
	Files       []file   `json:"files"`
	Toolchain   string   `json:"toolchain,omitempty" jsonschema:"by default, the one whose source files there are"`
	Protocol    string   `json:"protocol" jsonschema:"kattis (gets input, answer and a feedback folder, reads the output, exits with 42 or 43) or testlib"`
	Args        []string `json:"args,omitempty" jsonschema:"they follow those of the protocol"`
	Interactive bool     `json:"interactive,omitempty" jsonschema:"it talks with the program, and a case's stdin goes to it alone"`
}

type testSuite struct {
	Filter  string   `json:"filter,omitempty" jsonschema:"which tests to run, in the runner's own syntax"`
	Require []string `json:"require,omitempty" jsonschema:"names of tests that must pass"`

	IncludeIgnored bool `json:"include_ignored,omitempty" jsonschema:"also run the tests that the runner ignores by default"`
}

func (h handlers) test(ctx context.Context, call *mcp.CallToolRequest, in testInput) (*mcp.CallToolResult, verdict, error) {
	if err := checkNoNullOutput(call.Params.Arguments); err != nil {
		return nil, verdict{}, explain(err)
	}
	submission := in.submission()
	if !in.keepsBaseTests() {
		submission.Tests = in.tests()
	}
	result, answer, err := h.submit(ctx, in.buildInput, submission)
	if err == nil && answer.Status == api.StatusPassed && answer.Tests == nil {
		const detail = "the code compiled, but the base has no tests to run; give cases or suite"
		return nil, verdict{}, explain(api.Refuse(api.ReasonInvalidRequest, "base", detail))
	}
	return result, answer, err
}

// checkNoNullOutput reads the call's own JSON, since a decoded null looks like an absent stdout, which passes any output.
func checkNoNullOutput(arguments json.RawMessage) error {
	var given struct {
		Cases []struct {
			Expect struct {
				Stdout json.RawMessage `json:"stdout"`
			} `json:"expect"`
		} `json:"cases"`
	}
	_ = json.Unmarshal(arguments, &given) // they have passed the tool's schema
	for i, c := range given.Cases {
		if string(c.Expect.Stdout) == "null" {
			target := fmt.Sprintf("cases[%d].expect.stdout", i)
			return api.Refuse(api.ReasonInvalidRequest, target, "%s is null; give the expected output, or leave it out to compare none", target)
		}
	}
	return nil
}

func (in testInput) keepsBaseTests() bool {
	tuned := in.Compare != "" || in.Tolerance != nil || in.StopOnFailure || in.TestTimeoutMS != 0 ||
		in.Call != "" || in.Script != "" || in.Checker != nil || in.Hidden || in.IgnoreCase || in.TotalMS != 0
	return in.Base != "" && in.Cases == nil && in.Suite == nil && !tuned
}

// tests leaves it to the gate to refuse what does not go together.
func (in testInput) tests() *api.Tests {
	tests := &api.Tests{
		Compare: api.Compare(in.Compare), Tolerance: in.Tolerance, StopOnFailure: in.StopOnFailure, TimeoutMS: in.TestTimeoutMS,
		Call: in.Call, Script: in.Script, Hidden: in.Hidden, IgnoreCase: in.IgnoreCase, TotalMS: in.TotalMS,
	}
	for _, c := range in.Cases {
		tests.Cases = append(tests.Cases, api.Case{
			Name: c.Name, Args: c.Args, Stdin: c.Stdin, Arguments: exact(c.Arguments), Weight: c.Weight, Group: c.Group, Hidden: c.Hidden,
			Expect: api.Expect{Stdout: c.Expect.Stdout, ExitCode: c.Expect.ExitCode, Value: exact(c.Expect.Value)},
		})
	}
	if c := in.Checker; c != nil {
		tests.Checker = &api.Checker{
			Files: filesOf(c.Files), Toolchain: c.Toolchain, Protocol: api.Protocol(c.Protocol), Args: c.Args, Interactive: c.Interactive,
		}
	}
	switch {
	case in.Suite != nil:
		tests.Suite = &api.Suite{Filter: in.Suite.Filter, Require: in.Suite.Require, IncludeIgnored: in.Suite.IncludeIgnored}
	case in.Cases == nil && in.Base == "" && in.Call == "" && in.Script == "" && in.Checker == nil:
		tests.Suite = &api.Suite{}
	}
	return tests
}
