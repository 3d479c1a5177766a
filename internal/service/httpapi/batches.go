package httpapi

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/buildgate/buildgate/internal/buildgate/grade"
)

// cancelTime is how long a cancel works on a large batch before it answers. The sweeper does the rest.
const cancelTime = 5 * time.Second

func (s *server) getBatch(c *call) error {
	plan, refusal := grade.ParsePlan(c.query.Get("group_by"), strings.Join(c.query["k"], ","))
	if refusal != nil {
		return refusal
	}
	batch, err := s.readBatch(c, c.Param("id"))
	if err != nil {
		return err
	}
	if plan.GroupBy != "" {
		grader := grade.New(plan)
		if err := s.store.EachMark(c.ctx, c.ref(), plan.GroupBy, grader.Add); err != nil {
			return err
		}
		batch.Grade = new(grader.Grade())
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
