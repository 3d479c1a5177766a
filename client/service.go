package client

import (
	"context"
	"net/http"

	"github.com/buildgate/buildgate/api"
)

// Grant returns the token's tenant and scopes.
func (c *Client) Grant(ctx context.Context) (api.Grant, error) {
	return call[api.Grant](ctx, c, get(nil, "grant"))
}

// Usage returns what the tenant holds and has used, beside its bounds.
func (c *Client) Usage(ctx context.Context) (api.Usage, error) {
	stats, err := call[api.Stats](ctx, c, get(optional("points", "1"), "stats"))
	return stats.Usage, err
}

// Healthy returns nil if a gate's API answers at the URL, whatever it thinks of the token.
func (c *Client) Healthy(ctx context.Context) error { return c.probe(ctx, "healthz") }

// Ready returns nil if the service would take a build and has a worker for it. Otherwise its refusal says why not.
func (c *Client) Ready(ctx context.Context) error { return c.probe(ctx, "readyz") }

func (c *Client) probe(ctx context.Context, name string) error {
	_, err := call[api.Health](ctx, c, request{method: http.MethodGet, path: []string{name}, unversioned: true})
	return err
}
