package mcpserver_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/cli/mcpserver"
)

// recording is a gate that keeps the tests of the last submission.
type recording struct {
	mcpserver.Gate
	tests chan string
}

func (r recording) BuildJSON(_ context.Context, body []byte) (api.Build, error) {
	var submission struct{ Tests json.RawMessage }
	err := json.Unmarshal(body, &submission)
	r.tests <- string(submission.Tests)
	return api.Build{Result: api.Result{Status: api.StatusPassed, Tests: &api.TestReport{Score: new(0.5)}}}, err
}

func TestTestsReachTheGateAsTheyWereWritten(t *testing.T) {
	gate := recording{tests: make(chan string, 1)}
	session := connect(t, gate)
	for _, tests := range []string{
		`{"cases":[{"arguments":[9007199254740993,"a"],"weight":2,"group":"g","expect":{"value":` + strings.Repeat("7", 400) + `},"hidden":true}],"call":"f"}`,
		`{"cases":[{"arguments":{"a":1.0},"expect":{"value":null}},{"expect":{"value":"null"}}],"call":"f","ignore_case":true,"total_ms":5}`,
		`{"call":"f","script":"assert f()","hidden":true}`,
		`{"cases":[{}],"checker":{"files":[{"path":"c.py","content":"x"}],"protocol":"testlib","args":["a"],"interactive":true}}`,
	} {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "test", Arguments: json.RawMessage(tests)})
		if err != nil || result.IsError {
			t.Fatalf("%s: %v, %+v", tests, err, result)
		}
		if got := <-gate.tests; got != tests || result.StructuredContent.(map[string]any)["score"] != 0.5 {
			t.Errorf("got  %s\nwant %s\nwith %v", got, tests, result.StructuredContent)
		}
	}
}

// echoing is a gate that refuses each submission with its own text.
type echoing struct{ mcpserver.Gate }

func (echoing) BuildJSON(_ context.Context, body []byte) (api.Build, error) {
	return api.Build{}, api.Refuse(api.ReasonInvalidRequest, "", "sent %s", body)
}

func TestArgumentsTakeTheirPlacesInASubmission(t *testing.T) {
	session := connect(t, echoing{})
	for call, want := range map[string]string{
		`build {"toolchain": "go", "allow_uncompiled": ["x"]}`:                `sent {"toolchain":"go","options":{"all_errors":true,"allow_uncompiled":["x"]}}`,
		`build {"options": {"allow_uncompiled": ["x"]}, "all_errors": false}`: `sent {"options":{"all_errors":false,"allow_uncompiled":["x"]}}`,
		`build {"base": "b", "patch": "p", "memory_mb": 64, "entry": null}`:   `sent {"limits":{"memory_mb":64},"base":"b","patch":"p"}`,
		`run {"base": "b"}`: `sent {"base":"b","run":{}}`,
		`run {"base": "b", "timeout_ms": 1, "run_timeout_ms": 2, "run_entry": "e"}`: `sent {"limits":{"timeout_ms":1},"base":"b","run":{"timeout_ms":2,"entry":"e"}}`,
		`test {"base": "b", "hidden": false}`:                                       `sent {"base":"b"}`,
		`test {"test_timeout_ms": 2}`:                                               `"tests":{"suite":{},"timeout_ms":2}`,
		`test {"suite": {"may_fail": ["a"]}}`:                                       `"tests":{"suite":{"may_fail":["a"]}}`,
		`build {"options.allow_uncompiled": []}`:                                    `did you mean "allow_uncompiled"?`,
		`build {"unsafe": true, "options": {"unsafe": false}}`:                      "options.unsafe is given twice",
		`build {"max_chars": "many"}`:                                               "max_chars must be of the type integer",
		`build {"exclude": ["docs"]}`:                                               "exclude is for folder",
		`build {"run": {}}`:                                                         `no argument "run"`,
		`build {"tests": {"suite": {}}}`:                                            `no argument "tests"`,
		`run {"webhook": "http://127.0.0.1/"}`:                                      `no argument "webhook"`,
	} {
		tool, arguments, _ := strings.Cut(call, " ")
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		if err != nil {
			t.Fatal(err)
		}
		if got := result.Content[0].(*mcp.TextContent).Text; !result.IsError || !strings.Contains(got, want) {
			t.Errorf("%s:\ngot  %s\nwant %s", call, got, want)
		}
	}
}

func TestTheToolsDescribeTheFieldsAsTheAPIDoes(t *testing.T) {
	list, err := connect(t, echoing{}).ListTools(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range list.Tools {
		schema, _ := json.Marshal(tool.InputSchema)
		for _, want := range []string{`"enum":["dotnet",`, "A unified diff against the base", `"allow_uncompiled"`, `"exclude"`} {
			if !strings.Contains(string(schema), want) {
				t.Errorf("%s lacks %s", tool.Name, want)
			}
		}
		if strings.Contains(string(schema), `"may_fail"`) != (tool.Name == "test") {
			t.Errorf("%s has the wrong fields: %s", tool.Name, schema)
		}
	}
}
