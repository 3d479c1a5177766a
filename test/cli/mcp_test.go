package cli_test

import (
	"context"
	"slices"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
	"github.com/buildgate/buildgate/internal/gatetest"
)

type object = map[string]any

// model is the SDK's client, connected to gate mcp.
type model struct {
	*mcp.ClientSession
	t      *testing.T
	server *process
	input  interface{ Close() error }
}

func (u user) mcp(args ...string) model {
	u.t.Helper()
	cmd := u.command("gate", append([]string{"mcp"}, args...)...)
	input, err := cmd.StdinPipe()
	must(u.t, err)
	output, err := cmd.StdoutPipe()
	must(u.t, err)
	server := u.start(cmd)
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(u.t.Context(), &mcp.IOTransport{Reader: output, Writer: input}, nil)
	must(u.t, err)
	return model{session, u.t, server, input}
}

// call returns a tool's text and its structured answer.
func (m model) call(wantError bool, tool string, arguments object) (string, object) {
	m.t.Helper()
	result, err := m.CallTool(m.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	must(m.t, err)
	text, ok := result.Content[0].(*mcp.TextContent)
	if !ok || result.IsError != wantError {
		m.t.Fatalf("%s: error %v: %+v", tool, result.IsError, result.Content[0])
	}
	answer, _ := result.StructuredContent.(object)
	return text.Text, answer
}

// hang starts a call that never ends by itself, and returns the way to cancel it.
func (m model) hang() (cancel func()) {
	ctx, cancel := context.WithCancel(m.t.Context())
	files := []object{{"path": "Lamp.cs", "content": good}, {"path": "Lamp.csproj", "content": hanging}}
	go func() { _, _ = m.CallTool(ctx, &mcp.CallToolParams{Name: "build", Arguments: object{"files": files}}) }()
	return cancel
}

func (m model) goesFromBrokenToGreen() {
	m.t.Helper()
	text, first := m.call(false, "build", object{"files": []object{
		{"path": "Lamp.cs", "content": broken, "author": "ann-agent"}, {"path": "Desk.cs", "content": "public class Desk { public Lamp? Lamp; }"},
	}})
	contains(m.t, text, "FAILED: 1 error", "CS0103", broken)
	text, _ = m.call(false, "feedback", object{"id": first["id"], "author": "ann-agent"})
	contains(m.t, text, "ann-agent: 1 error", broken)
	text, _ = m.call(false, "build", object{"base": first["id"], "files": []object{{"path": "Lamp.cs", "content": good}}})
	contains(m.t, text, "PASSED: 0 errors, 0 warnings, 1 fixed")

	text, _ = m.call(true, "build", object{"files": []object{{"path": "../Lamp.cs", "content": good}}})
	contains(m.t, text, "refused", "invalid_path")
	text, _ = m.call(true, "feedback", object{"id": "b_unknown"})
	contains(m.t, text, "not_found")
}

func TestEmbeddedMCPBuildsInRoundsKillsACancelledBuildAndLeavesNothing(t *testing.T) {
	u := embedded(t)
	m := u.mcp()
	m.goesFromBrokenToGreen()

	cancel := m.hang()
	gatetest.Eventually(t, patience, "the build hangs", u.sleeping)
	cancel()
	gatetest.Eventually(t, patience, "the build is killed", func() bool { return !u.sleeping() })

	must(t, m.input.Close())
	m.server.exits(0)
}

func TestRemoteMCPBuildsInRoundsAndRuns(t *testing.T) {
	m := remote(t).mcp("--mcp-tools", "build,feedback,run")
	m.goesFromBrokenToGreen()
	text, answer := m.call(false, "run", object{"files": []object{{"path": "P.cs", "content": "Console.Write(args[0] + Console.ReadLine());"}}, "args": []string{"4"}, "stdin": "2"})
	contains(t, text, "exited with 0", "    42")
	if answer["status"] != "passed" {
		t.Error(answer)
	}
	must(t, m.input.Close())
	m.server.exits(0)
}

func TestNoBuildOutlivesTheMCPServer(t *testing.T) {
	for code, end := range map[int]func(model) error{
		0:   func(m model) error { return m.input.Close() },
		130: func(m model) error { return m.server.Process.Signal(syscall.SIGTERM) },
	} {
		m, gate := remote(t).mcp(), serviceClient(t)
		defer m.hang()()
		var running api.BuildList
		gatetest.Eventually(t, patience, "the build runs", func() bool {
			running, _ = gate.List(t.Context(), client.Filter{Status: api.StatusRunning})
			return len(running.Builds) > 0
		})
		must(t, end(m))
		m.server.exits(code)
		if build, err := gate.Get(t.Context(), running.Builds[0].ID); err != nil || build.Status != api.StatusCancelled {
			t.Errorf("%s, %v", build.Status, err)
		}
	}
}

func TestOnlyTheAllowedToolsAreOffered(t *testing.T) {
	m := offline(t).with("GATE_URL=http://"+gatetest.FreeAddress(t), "GATE_TOKEN=t", "GATE_MCP_TOOLS=feedback").mcp()
	list, err := m.ListTools(t.Context(), nil)
	must(t, err)
	_, err = m.CallTool(t.Context(), &mcp.CallToolParams{Name: "build"})
	if !slices.EqualFunc(list.Tools, []string{"feedback"}, func(tool *mcp.Tool, name string) bool { return tool.Name == name }) || err == nil {
		t.Errorf("%v, %v", list.Tools, err)
	}
	must(t, m.input.Close())
	m.server.exits(0)
}
