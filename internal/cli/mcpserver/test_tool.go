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
			"With neither, a base's tests run again; with no base, the suite runs. " +
			"Returns the first failures, with input, expected and actual output.",
		Annotations: sandboxed("Build and test code"),
	}
}

type testInput struct {
	buildInput
	Cases         []testCase `json:"cases,omitempty" jsonschema:"inputs for the program, each with what it must print"`
	Suite         *testSuite `json:"suite,omitempty" jsonschema:"{} runs the tests among the files; not with cases"`
	Compare       string     `json:"compare,omitempty" jsonschema:"lines (the default) ignores blanks at line ends; or tokens, or exact"`
	Tolerance     *float64   `json:"tolerance,omitempty" jsonschema:"with compare tokens: how far two numbers may differ"`
	StopOnFailure bool       `json:"stop_on_failure,omitempty" jsonschema:"run no case after the first that fails"`
	TestTimeoutMS int64      `json:"test_timeout_ms,omitempty" jsonschema:"the time limit of each case, or of the whole suite"`
}

type testCase struct {
	Name   string     `json:"name,omitempty"`
	Args   []string   `json:"args,omitempty" jsonschema:"the program's arguments"`
	Stdin  string     `json:"stdin,omitempty" jsonschema:"the program's standard input"`
	Expect api.Expect `json:"expect,omitzero" jsonschema:"the stdout that it must print, and its exit_code, which is 0 by default"`
}

type testSuite struct {
	Filter  string   `json:"filter,omitempty" jsonschema:"which tests to run, in the runner's own syntax"`
	Require []string `json:"require,omitempty" jsonschema:"names of tests that must pass"`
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
	tuned := in.Compare != "" || in.Tolerance != nil || in.StopOnFailure || in.TestTimeoutMS != 0
	return in.Base != "" && in.Cases == nil && in.Suite == nil && !tuned
}

// tests leaves it to the gate to refuse what does not go together.
func (in testInput) tests() *api.Tests {
	tests := &api.Tests{
		Compare: api.Compare(in.Compare), Tolerance: in.Tolerance, StopOnFailure: in.StopOnFailure, TimeoutMS: in.TestTimeoutMS,
	}
	for _, c := range in.Cases {
		tests.Cases = append(tests.Cases, api.Case{Name: c.Name, Args: c.Args, Stdin: c.Stdin, Expect: c.Expect})
	}
	switch {
	case in.Suite != nil:
		tests.Suite = &api.Suite{Filter: in.Suite.Filter, Require: in.Suite.Require}
	case in.Cases == nil && in.Base == "":
		tests.Suite = &api.Suite{}
	}
	return tests
}
