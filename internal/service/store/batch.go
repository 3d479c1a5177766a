package store

import (
	"context"
	"time"

	"github.com/buildgate/buildgate/api"
)

// Batch returns a batch's progress, or [ErrNotFound].
func (s *Store) Batch(ctx context.Context, ref Ref) (api.Batch, error) {
	r, err := s.run(ctx, "batch_read", ref.String())
	if err == nil && r.absent() {
		err = ErrNotFound
	}
	return r.batch(), err
}

// Batches returns a page of a tenant's batches.
func (s *Store) Batches(ctx context.Context, tenant string, page Page) (api.BatchList, error) {
	r, err := s.run(ctx, "batch_list", tenant, page.Cursor, page.Limit+1)
	list := api.BatchList{Batches: []api.Batch{}}
	for i, item := range r.list() {
		if i == page.Limit {
			list.Next = list.Batches[i-1].ID
			break
		}
		list.Batches = append(list.Batches, item.batch())
	}
	return list, err
}

// BatchResults returns up to count of a batch's lines as they stand, after the first offset; or [ErrNotFound].
// It returns fewer if they are large.
func (s *Store) BatchResults(ctx context.Context, ref Ref, offset, count int) ([]api.BatchResult, error) {
	r, err := s.run(ctx, "batch_lines", ref.String(), offset, count)
	if err != nil {
		return nil, err
	}
	if r.absent() {
		return nil, ErrNotFound
	}
	return r.results()
}

func (r reply) results() (results []api.BatchResult, err error) {
	for _, item := range r.list() {
		result := api.BatchResult{Line: item.at(0).int()}
		switch answer := item.at(1); {
		case answer.absent():
			result.Refusal = api.Refuse(api.ReasonNotFound, "", "this line's build was deleted")
		case answer.text() != "":
			result.Refusal = new(api.Refusal)
			err = answer.decode(result.Refusal)
		default:
			var record Record
			record, err = answer.record()
			result.Build = &record.Build
		}
		if err != nil {
			return nil, err
		}
		results = append(results, result)
	}
	return results, nil
}

// CancelBatch stops a batch from queueing more lines, and returns some of its unfinished builds with their jobs. End
// them and call it again, until it returns none. [Store.SweepTurn] names the batch until then.
func (s *Store) CancelBatch(ctx context.Context, ref Ref) ([]Record, error) {
	r, err := s.run(ctx, "batch_cancel", ref.String(), sweepPage)
	if err != nil {
		return nil, err
	}
	return r.records()
}

func (r reply) batch() api.Batch {
	f := r.pairs(0)
	batch := api.Batch{
		ID: f["id"].text(), Total: f["total"].int(), Done: f["done"].int(), Cancelled: f["cancel"].int() == 1,
		Counts: api.BatchCounts{
			Passed: f["passed"].int(), Failed: f["failed"].int(), Error: f["error"].int(),
			Cancelled: f["cancelled"].int(), Refused: f["refused"].int(),
		},
		Passes: api.BatchPasses{
			Compiled: f["passed_compiled"].int(), Ran: f["passed_ran"].int(), Tested: f["passed_tested"].int(),
		},
		CreatedAt: time.UnixMilli(f["opened"].int64()).UTC(),
	}
	if !f["finished"].absent() {
		batch.FinishedAt = time.UnixMilli(f["finished"].int64()).UTC()
	}
	return batch
}
