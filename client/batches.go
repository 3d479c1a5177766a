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

// RunBatch submits JSON Lines and passes each line's result to emit, in order. While it waits, it passes the number of
// finished lines to progress, if that is not nil. If ctx ends first, RunBatch cancels the batch on the service, and
// still emits what was finished.
func (c *Client) RunBatch(ctx context.Context, lines *io.SectionReader, progress func(done int), emit func(api.BatchResult) error) error {
	batch, err := c.SubmitBatch(ctx, lines)
	if err != nil {
		return err
	}
	late, release := withGrace(ctx)
	defer release()
	err = c.waitBatch(ctx, batch, progress)
	if ctx.Err() != nil {
		cancelled, cancelErr := c.CancelBatch(late, batch.ID)
		if cancelErr != nil {
			return fmt.Errorf("batch %s: %w", batch.ID, errors.Join(ctx.Err(), fmt.Errorf("%w: %w", ErrLeftRunning, cancelErr)))
		}
		err = c.waitBatch(late, cancelled, nil)
	}
	if err == nil {
		err = c.BatchResults(late, batch.ID, emit)
	}
	if err != nil {
		return fmt.Errorf("batch %s: %w", batch.ID, err)
	}
	return ctx.Err()
}

func (c *Client) waitBatch(ctx context.Context, batch api.Batch, progress func(done int)) (err error) {
	for err == nil && !batch.Ended() {
		if progress != nil {
			progress(batch.Done)
		}
		next := time.After(minPoll)
		if batch, err = call[api.Batch](ctx, c, get(waitFor(time.Second), "batches", batch.ID)); !batch.Ended() {
			<-next
		}
	}
	return err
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

// BatchResults passes a batch's results to emit, in order and each once, even if the connection is lost on the way. An
// error from emit ends the call.
func (c *Client) BatchResults(ctx context.Context, id string, emit func(api.BatchResult) error) error {
	last := 0
	return c.retry(ctx, func() error {
		return c.send(ctx, get(nil, "batches", id, "results"), func(body io.Reader) error {
			for decoder := json.NewDecoder(body); ; {
				var result api.BatchResult
				if err := decoder.Decode(&result); errors.Is(err, io.EOF) {
					return nil
				} else if err != nil {
					return err
				}
				if result.Line <= last {
					continue
				}
				if err := emit(result); err != nil {
					return &final{err}
				}
				last = result.Line
			}
		})
	})
}
