package local

import (
	"context"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// Get returns a recent build.
func (g *Gate) Get(_ context.Context, id string) (api.Build, error) {
	found, err := g.recall(id)
	return found.Build, err
}

// Files returns all of a recent build's files.
func (g *Gate) Files(_ context.Context, id string) ([]api.File, error) {
	found, err := g.recall(id)
	if err != nil {
		return nil, err
	}
	return found.Job.ShownFiles(), nil
}

func (g *Gate) recall(id string) (admission.Base, error) {
	found, ok := g.recent.Get(id)
	if !ok {
		return found, api.Refuse(api.ReasonNotFound, "id", "the build %q is unknown, or no longer remembered", diagnostics.Clip(id, 80))
	}
	return found, nil
}
