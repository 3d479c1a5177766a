package httpapi

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/api/openapi"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/store"
)

func (s *server) healthz(c *call) error { return c.json(http.StatusOK, api.Health{Status: "ok"}) }

func (s *server) readyz(c *call) error {
	if err := s.store.Writable(c.ctx); err != nil {
		return err
	}
	workers, err := s.store.Workers(c.ctx)
	switch {
	case err != nil:
		return err
	case len(workers) == 0:
		return api.Refuse(api.ReasonUnavailable, "", "no worker is up; start gate-worker with the same GATE_REDIS_URL")
	case !slices.ContainsFunc(workers, func(w api.Worker) bool { return w.Ready }):
		return api.Refuse(api.ReasonUnavailable, "", "no worker is ready: each is warming up, or has lost its engine")
	}
	return s.healthz(c)
}

func (s *server) openAPI(c *call) error { return c.Blob(http.StatusOK, openapi.JSON, s.document) }

func (s *server) grant(c *call) error {
	grant := api.Grant{Tenant: c.grant.Tenant}
	for _, scope := range c.grant.Scopes {
		grant.Scopes = append(grant.Scopes, string(scope))
	}
	return c.json(http.StatusOK, grant)
}

func (s *server) workers(c *call) error {
	workers, err := s.store.Workers(c.ctx)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, api.WorkerList{Workers: workers})
}

func (s *server) toolchains(c *call) error {
	workers, err := s.store.Workers(c.ctx)
	if err != nil {
		return err
	}
	policy := s.Admission.Policy
	return c.json(http.StatusOK, api.Toolchains{Toolchains: toolchainsOf(workers), Defaults: policy.Defaults, Ceilings: policy.Ceilings})
}

func (s *server) stats(c *call) error {
	steps := store.StatsSteps()
	step := steps[0]
	if text := c.query.Get("step"); text != "" {
		step, _ = strconv.Atoi(text)
		if !slices.Contains(steps, step) {
			return api.Refuse(api.ReasonInvalidRequest, "step", "step must be one of %v", steps)
		}
	}
	points, err := c.number("points", 1, store.StatsPoints, store.StatsPoints)
	if err != nil {
		return err
	}
	stats, err := s.store.Stats(c.ctx, c.grant.Tenant, step, points)
	if err != nil {
		return err
	}
	if stats.Usage, err = s.store.Usage(c.ctx, c.grant.Tenant); err != nil {
		return err
	}
	s.addBounds(&stats.Usage)
	if slices.Contains(c.grant.Scopes, buildgate.ScopeAdmin) {
		if stats.Tenants, err = s.usages(c.ctx); err != nil {
			return err
		}
	}
	return c.json(http.StatusOK, stats)
}
