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
