package store

import (
	"context"
	"errors"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// An upload goes to Redis in pieces that are small enough to hold up no other caller.
const (
	pieceLines = 100
	pieceBytes = 1 << 20
	pieceAge   = 10 * time.Second
	// uploadPatience is how long an upload is kept after its last piece, in case its API has died.
	uploadPatience = 5 * time.Minute
)

// Upload is a batch that is being received. Nothing of it is built or listed before Open. It is for one goroutine.
type Upload struct {
	store *Store
	rules Rules
	ref   Ref

	piece             []any
	lines, size, sent int
	sentAt            time.Time
}

// NewUpload returns an empty upload. Call Discard when done with it.
func (s *Store) NewUpload(tenant string, rules Rules) *Upload {
	return &Upload{store: s, rules: rules, ref: Ref{tenant, buildgate.NewID("batch")}, sentAt: time.Now()}
}

// Lines returns how many lines were added.
func (u *Upload) Lines() int { return u.lines }

// AddJob adds an admitted line. Its error is an [*api.Refusal] if the tenant lacks room.
func (u *Upload) AddJob(ctx context.Context, line int, job *buildgate.Job) error {
	build := buildgate.NewBuild(job, time.Now())
	build.Batch = u.ref.ID
	return u.add(ctx, appendBuild(nil, line, build, job))
}

// AddRefusal adds a refused line.
func (u *Upload) AddRefusal(ctx context.Context, line int, refusal *api.Refusal) error {
	text := string(encode(refusal))
	return u.add(ctx, []any{encode(entry{Line: line, Refusal: text, Bytes: len(text) + 16})})
}

func (u *Upload) add(ctx context.Context, args []any) error {
	u.piece, u.lines, u.size = append(u.piece, args...), u.lines+1, u.size+sizeOf(args)
	if u.lines-u.sent < pieceLines && u.size < pieceBytes && time.Since(u.sentAt) < pieceAge {
		return nil
	}
	return u.send(ctx)
}

var errUploadGone = &UnavailableError{Err: errors.New("the upload stalled for too long, or Redis lost part of it")}

func (u *Upload) send(ctx context.Context) error {
	if len(u.piece) == 0 {
		return nil
	}
	header := []any{u.ref.String(), u.rules.encode(), u.sent, uploadPatience.Milliseconds()}
	r, err := u.store.run(ctx, "batch_stage", append(header, u.piece...)...)
	if down, ok := errors.AsType[*UnavailableError](err); ok {
		down.MayHaveWritten = false // whatever was written, it starts nothing
		return down
	}
	if r.at(0).text() == "gone" {
		return errUploadGone
	}
	u.piece, u.size, u.sent, u.sentAt = nil, 0, u.lines, time.Now()
	return u.rules.refusal(r.at(0).text())
}

// Open starts all the lines. Its error is a [*RepeatedError] if the idempotency key was used before.
func (u *Upload) Open(ctx context.Context, idempotency Idempotency) (api.Batch, []Task, error) {
	if err := u.send(ctx); err != nil {
		return api.Batch{}, nil, err
	}
	r, err := u.store.run(ctx, "batch_open", u.ref.String(), idempotency.name(), idempotency.Request)
	switch {
	case err != nil:
		return api.Batch{}, nil, err
	case r.at(0).text() == "repeated":
		return api.Batch{}, nil, r.at(2).repeated()
	case r.at(0).text() == "gone":
		return api.Batch{}, nil, errUploadGone
	}
	return r.at(2).batch(), r.at(1).tasks(), nil
}

// Discard frees what the upload has stored, unless it was opened. What it cannot free, the sweeper does.
func (u *Upload) Discard(ctx context.Context) {
	for {
		if r, err := u.store.run(ctx, "batch_discard", u.ref.String()); err != nil || r.int() == 1 {
			return
		}
	}
}
