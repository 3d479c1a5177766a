package httpapi

import (
	"bytes"
	"context"
	"math"
	"net/http"
	"time"

	"github.com/buildgate/buildgate/api/openapi"
)

const (
	// resultsPage is how many results are in memory at a time.
	resultsPage = 50
	// cancelTime is how long a cancel works on a large batch before it answers. The sweeper does the rest.
	cancelTime = 5 * time.Second
)

func (s *server) getBatch(c *call) error {
	batch, err := s.readBatch(c, c.Param("id"))
	if err != nil {
		return err
	}
	return c.afterWait(batch.Ended(), "/v1/batches/"+batch.ID, batch)
}

func (s *server) listBatches(c *call) error {
	page, err := c.page("batch")
	if err != nil {
		return err
	}
	list, err := s.store.Batches(c.ctx, c.grant.Tenant, page)
	if err != nil {
		return err
	}
	return c.json(http.StatusOK, list)
}

func (s *server) cancelBatch(c *call) error {
	ctx, cancel := context.WithTimeout(c.ctx, cancelTime)
	defer cancel()
	if err := s.dispatcher.CancelBatch(ctx, c.ref()); err != nil && ctx.Err() == nil {
		return err
	}
	return s.getBatch(c)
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
	batch, err := s.readBatch(c, c.Param("id"))
	if err != nil {
		return err
	}
	c.Response().Header().Set("Content-Type", openapi.Lines)
	var lines bytes.Buffer
	for end := min(batch.Total, offset+limit); offset < end; offset += resultsPage {
		results, err := s.store.BatchResults(c.ctx, c.ref(), offset, min(resultsPage, end-offset))
		if err != nil {
			return err
		}
		for _, result := range results {
			if err := newEncoder(&lines).Encode(result); err != nil {
				return err
			}
		}
		if _, err := lines.WriteTo(c.Response()); err != nil {
			return err
		}
	}
	return nil
}
