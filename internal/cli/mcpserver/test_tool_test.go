package mcpserver_test

import (
	"context"
	"encoding/json"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/mcpserver"
)

// passing is a gate that passes everything.
type passing struct{ mcpserver.Gate }

func (passing) BuildJSON(context.Context, []byte) (api.Build, error) {
	return api.Build{Result: api.Result{Status: api.StatusPassed, Tests: &api.TestReport{}}}, nil
}

func connect(t *testing.T, gate mcpserver.Gate) *mcp.ClientSession {
	t.Helper()
	server, err := mcpserver.New(gate, []string{"build", "run", "test"}, mcpserver.Folders{}, buildgate.DefaultPolicy())
	if err != nil {
		t.Fatal(err)
	}
	near, far := mcp.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestANullIsNotTakenForNoExpectedOutput(t *testing.T) {
	session := connect(t, passing{})
	for expect, wantRefused := range map[string]bool{`{"stdout": null}`: true, `null`: true, `{"stdout": "null"}`: false, `{"stdout": ""}`: false, `{}`: false} {
		arguments := json.RawMessage(`{"cases": [{}, {"expect": ` + expect + `}]}`)
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "test", Arguments: arguments})
		if refused := err != nil || result.IsError; refused != wantRefused {
			t.Errorf("%s: refused is %v: %v", expect, refused, err)
		}
	}
}
