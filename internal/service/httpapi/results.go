package httpapi

import (
	"bytes"
	"math"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/api/openapi"
	"github.com/buildgate/buildgate/internal/service/store"
)

var lineStatuses = []api.Status{
	api.StatusQueued, api.StatusRunning, api.StatusPassed, api.StatusFailed, api.StatusError, api.StatusCancelled, api.LineRefused,
}

func (s *server) batchResults(c *call) error {
	offset, err := c.number("offset", 0, math.MaxInt32, 0)
	if err != nil {
		return err
	}
	limit, err := c.number("limit", 1, math.MaxInt32, math.MaxInt32)
	if err != nil {
		return err
	}
	status := api.Status(c.query.Get("status"))
	if len(c.query["status"]) > 1 || status != "" && !slices.Contains(lineStatuses, status) {
		return api.Refuse(api.ReasonInvalidRequest, "status", "status must be one of %q", lineStatuses)
	}
	batch, err := s.readBatch(c, c.Param("id"))
	if err != nil {
		return err
	}
	c.Response().Header().Set("Content-Type", openapi.Lines)
	if status != "" {
		return s.store.EachMatch(c.ctx, c.ref(), store.Matches{Status: status, Offset: offset, Limit: limit}, c.writeResults)
	}
	for end := min(batch.Total, offset+limit); offset < end; {
		results, err := s.store.BatchResults(c.ctx, c.ref(), offset, min(store.ResultsPage, end-offset))
		if err != nil {
			return err
		}
		if len(results) == 0 {
			return store.ErrNotFound
		}
		if err := c.writeResults(results); err != nil {
			return err
		}
		offset += len(results)
	}
	return nil
}

func (c *call) writeResults(results []api.BatchResult) error {
	var lines bytes.Buffer
	for _, result := range results {
		if err := newEncoder(&lines).Encode(result); err != nil {
			return err
		}
	}
	_, err := lines.WriteTo(c.Response())
	return err
}
