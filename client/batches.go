package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/buildgate/buildgate/api"
)

// RunBatch submits JSON Lines and passes each line's result to emit, in order, as they are finished. It passes the
// number of finished lines to progress, if that is not nil. If ctx ends or emit fails, RunBatch cancels the batch on the
// service. After the end of ctx it still emits the lines that were finished.
func (c *Client) RunBatch(ctx context.Context, lines *io.SectionReader, progress func(done int), emit func(api.BatchResult) error) error {
	batch, err := c.SubmitBatch(ctx, lines)
	if err != nil {
		return err
	}
	var emitFailed bool
	results := &resultCursor{client: c, id: batch.ID, emit: func(result api.BatchResult) error {
		err := emit(result)
		emitFailed = err != nil
		return err
	}}
	if err = results.follow(ctx, batch, progress); err == nil {
		return nil
	}
	if ctx.Err() != nil || emitFailed {
		late, release := withGrace(ctx)
		defer release()
		if _, cancelErr := c.CancelBatch(late, batch.ID); cancelErr != nil {
			err = errors.Join(err, fmt.Errorf("%w: %w", ErrLeftRunning, cancelErr))
		} else if !emitFailed {
			err = errors.Join(err, results.salvage(late))
		}
	}
	return fmt.Errorf("batch %s: %w", batch.ID, err)
}

// SubmitBatch uploads JSON Lines, a submission on each, and returns at once. It may read lines more than once.
func (c *Client) SubmitBatch(ctx context.Context, lines *io.SectionReader) (api.Batch, error) {
	return call[api.Batch](ctx, c, request{
		method: http.MethodPost, path: []string{"batches"}, key: idempotencyKey(ctx), body: lines, contentType: "application/jsonl",
	})
}

// GetBatch returns a batch's progress.
func (c *Client) GetBatch(ctx context.Context, id string) (api.Batch, error) {
	return call[api.Batch](ctx, c, get(nil, "batches", id))
}

// CancelBatch stops a batch's unfinished builds.
func (c *Client) CancelBatch(ctx context.Context, id string) (api.Batch, error) {
	return call[api.Batch](ctx, c, request{method: http.MethodPost, path: []string{"batches", id, "cancel"}})
}

// DeleteBatch is [Client.Delete] for a batch with all its builds.
func (c *Client) DeleteBatch(ctx context.Context, id string) error {
	_, err := c.fetch(ctx, request{method: http.MethodDelete, path: []string{"batches", id}})
	return err
}

// ListBatches returns a page of batches, newest first. cursor is empty, or the Next of the page before.
func (c *Client) ListBatches(ctx context.Context, limit int, cursor string) (api.BatchList, error) {
	return call[api.BatchList](ctx, c, get(optional("limit", positive(limit), "cursor", cursor), "batches"))
}

// BatchResults passes each of a batch's results to emit, in order, as they are finished, and returns after the last. An
// error from emit ends the call. The batch goes on whatever happens to the call.
func (c *Client) BatchResults(ctx context.Context, id string, emit func(api.BatchResult) error) error {
	batch, err := c.GetBatch(ctx, id)
	if err != nil {
		return err
	}
	return (&resultCursor{client: c, id: id, emit: emit}).follow(ctx, batch, nil)
}

// resultCursor goes through a batch's results once, however many requests that takes.
type resultCursor struct {
	client *Client
	id     string
	emit   func(api.BatchResult) error
	offset int
}

var errUnfinished = errors.New("the line is not finished")

func (r *resultCursor) follow(ctx context.Context, batch api.Batch, progress func(done int)) (err error) {
	for {
		if progress != nil {
			progress(batch.Done)
		}
		if r.offset < batch.Done {
			err = r.read(ctx, batch.Done-r.offset, func(result api.BatchResult) error {
				if result.Build != nil && !result.Build.Status.Ended() {
					return errUnfinished
				}
				return r.emit(result)
			})
		}
		if err != nil && !errors.Is(err, errUnfinished) || r.offset >= batch.Total {
			return err
		}
		time.Sleep(minPoll)
		if batch, err = call[api.Batch](ctx, r.client, get(waitFor(time.Second), "batches", r.id)); err != nil {
			return err
		}
	}
}

// salvage emits the results that were finished behind a line that never was.
func (r *resultCursor) salvage(ctx context.Context) error {
	return r.read(ctx, 0, func(result api.BatchResult) error {
		if b := result.Build; b != nil && (!b.Status.Ended() || b.Status == api.StatusCancelled) {
			return nil
		}
		return r.emit(result)
	})
}

// read passes the next results to take, all of them if limit is zero, and moves past each that it takes.
func (r *resultCursor) read(ctx context.Context, limit int, take func(api.BatchResult) error) error {
	return r.client.retry(ctx, func() error {
		query := optional("offset", positive(r.offset), "limit", positive(limit))
		return r.client.send(ctx, get(query, "batches", r.id, "results"), func(body io.Reader) error {
			for decoder := json.NewDecoder(body); ; r.offset++ {
				var result api.BatchResult
				if err := decoder.Decode(&result); errors.Is(err, io.EOF) {
					return nil
				} else if err != nil {
					return err
				}
				if err := take(result); err != nil {
					return &final{err}
				}
			}
		})
	})
}
