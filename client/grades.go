package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// GradeBatch returns a batch's progress with its Grade: pass@k for each k, or for 1 if none is given. The lines that have
// the same value of the label groupBy are the samples of one problem. It does not wait for the batch to end.
func (c *Client) GradeBatch(ctx context.Context, id, groupBy string, k ...int) (api.Batch, error) {
	list := []string{"1"}
	if len(k) > 0 {
		list = nil
	}
	for _, n := range k {
		list = append(list, strconv.Itoa(n))
	}
	return call[api.Batch](ctx, c, get(optional("group_by", groupBy, "k", strings.Join(list, ",")), "batches", id))
}

// BatchResultsWithStatus passes to emit, in order, the lines that have a status now. That may be [api.LineRefused]. It
// does not wait for the batch to end. An error from emit ends the call.
func (c *Client) BatchResultsWithStatus(ctx context.Context, id string, status api.Status, emit func(api.BatchResult) error) error {
	// A retry goes by line numbers. An offset would shift whenever an earlier line changes its status.
	lastLine := 0
	read := func(body io.Reader) error {
		for decoder := json.NewDecoder(body); ; {
			var result api.BatchResult
			err := decoder.Decode(&result)
			switch {
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			case result.Line <= lastLine:
				continue
			}
			lastLine = result.Line
			if err := emit(result); err != nil {
				return &final{err}
			}
		}
	}
	return c.retry(ctx, func() error {
		return c.send(ctx, get(optional("status", string(status)), "batches", id, "results"), read)
	})
}
