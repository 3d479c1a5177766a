package local

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
)

// lookahead is how many later lines may finish while a slow one holds up the output.
const lookahead = 2048

// RunBatch builds JSON Lines and passes each line's result to emit, in order. It passes the number of finished lines to
// progress, from any goroutine. If ctx ends first, RunBatch stops the builds, and still emits what was finished.
func (g *Gate) RunBatch(ctx context.Context, lines *io.SectionReader, progress func(done int), emit func(api.BatchResult) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// Each line has a channel, which is closed without a result if its build was stopped.
	pending := make(chan chan api.BatchResult, lookahead)
	var buildErr, emitErr error
	go func() {
		defer close(pending)
		buildErr = g.buildLines(ctx, decode.NewLines(lines, g.admission.Policy), pending, progress)
	}()
	for answer := range pending {
		if result, finished := <-answer; finished && emitErr == nil {
			emitErr = emit(result)
			if emitErr != nil {
				stop()
			}
		}
	}
	return cmp.Or(emitErr, buildErr)
}

func (g *Gate) buildLines(ctx context.Context, lines *decode.Lines, pending chan<- chan api.BatchResult, progress func(int)) error {
	var done atomic.Int64
	builds, running := errgroup.WithContext(ctx)
	builds.SetLimit(len(g.slots) * g.concurrency)
	for running.Err() == nil {
		line, body, refusal, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		answer := make(chan api.BatchResult, 1)
		pending <- answer
		builds.Go(func() error {
			defer close(answer)
			if err != nil {
				return err
			}
			result := api.BatchResult{Line: line, Refusal: refusal}
			if refusal == nil {
				result.Build, result.Refusal, err = g.buildLine(running, body)
				if err != nil {
					return err
				}
			}
			answer <- result
			progress(int(done.Add(1)))
			return nil
		})
	}
	return cmp.Or(builds.Wait(), ctx.Err())
}

// buildLine does not remember the build, since no other line can know its id.
func (g *Gate) buildLine(ctx context.Context, body []byte) (*api.Build, *api.Refusal, error) {
	job, refusal := g.admit(body)
	if refusal != nil {
		return nil, refusal, nil
	}
	build, err := g.build(ctx, job)
	if refusal, ok := errors.AsType[*api.Refusal](err); ok {
		return nil, refusal, nil
	}
	return &build, nil, err
}
