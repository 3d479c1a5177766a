// Package mcpserver offers a gate to a model as tools of the Model Context Protocol. It does not know whether the gate
// is a service. It reads the host's files only below the roots that it is given.
package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/version"
)

// Gate builds, and recalls what it built. A build stops when its context ends.
type Gate interface {
	BuildJSON(ctx context.Context, body []byte) (api.Build, error)
	Get(ctx context.Context, id string) (api.Build, error)
	Files(ctx context.Context, id string) ([]api.File, error)
	Toolchains(ctx context.Context) (api.Toolchains, error)
}

var tools = map[string]func(*mcp.Server, handlers){
	"build":      func(s *mcp.Server, h handlers) { h.addBuilding(s, buildTool(h.folders), "") },
	"run":        func(s *mcp.Server, h handlers) { h.addBuilding(s, runTool(), "run") },
	"test":       func(s *mcp.Server, h handlers) { h.addBuilding(s, testTool(), "tests") },
	"feedback":   func(s *mcp.Server, h handlers) { mcp.AddTool(s, feedbackTool(), h.feedback) },
	"toolchains": func(s *mcp.Server, h handlers) { mcp.AddTool(s, toolchainsTool(), h.toolchains) },
}

// Tools returns the names of all the tools.
func Tools() []string { return slices.Sorted(maps.Keys(tools)) }

// New returns a server with only the allowed tools. A name that it does not know is an error, since the list is a guard.
func New(gate Gate, allowed []string, folders Folders, policy buildgate.Policy) (*mcp.Server, error) {
	if len(allowed) == 0 {
		return nil, errors.New("no tool is allowed; the tools are " + strings.Join(Tools(), ", "))
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "buildgate", Version: version.String()}, nil)
	for _, name := range allowed {
		add, known := tools[strings.TrimSpace(name)]
		if !known {
			return nil, fmt.Errorf("there is no tool %q; the tools are %s", name, strings.Join(Tools(), ", "))
		}
		add(server, handlers{gate, folders, policy})
	}
	return server, nil
}
