package store

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// An upload goes to Redis in pieces that are small enough to hold up no other caller.
const (
	pieceLines = 100
	pieceAge   = 10 * time.Second
	// uploadPatience is how long an upload is kept after its last piece, in case its API has died.
	uploadPatience = 5 * time.Minute
)

// Upload is a batch that is being received. Nothing of it is built or listed before Open. It is for one goroutine.
type Upload struct {
	store *Store
	rules Rules
	ref   Ref

	piece             []stagedLine
	lines, size, sent int
	sentAt            time.Time
}

// stagedLine is a line that is yet to be sent. A refused one has no job.
type stagedLine struct {
	number int
	job    *buildgate.Job
	args   []any
}

func refusedLine(number int, refusal *api.Refusal) stagedLine {
	text := string(encode(refusal))
	return stagedLine{number: number, args: []any{encode(entry{Line: number, Refusal: text, Bytes: len(text) + 16})}}
}

// NewUpload returns an empty upload. Call Discard when done with it.
func (s *Store) NewUpload(tenant string, rules Rules) *Upload {
	return &Upload{store: s, rules: rules, ref: Ref{tenant, buildgate.NewID("batch")}, sentAt: time.Now()}
}

// Lines returns how many lines were added.
func (u *Upload) Lines() int { return u.lines }

// Unsent returns about how many bytes of lines it holds in memory.
func (u *Upload) Unsent() int { return u.size }

// AddJob adds an admitted line. Its error is an [*api.Refusal] if the tenant lacks room.
func (u *Upload) AddJob(ctx context.Context, line int, job *buildgate.Job) error {
	build := buildgate.NewBuild(job, time.Now())
	build.Batch = u.ref.ID
	return u.add(ctx, stagedLine{line, job, entryOf(line, build, job)})
}

// AddRefusal adds a refused line.
func (u *Upload) AddRefusal(ctx context.Context, line int, refusal *api.Refusal) error {
	return u.add(ctx, refusedLine(line, refusal))
}

func (u *Upload) add(ctx context.Context, line stagedLine) error {
	u.piece, u.lines, u.size = append(u.piece, line), u.lines+1, u.size+sizeOf(line.args)
	if line.job != nil {
		for _, file := range line.job.Blobs() {
			u.size += len(file.Content)
		}
	}
	if u.lines-u.sent < pieceLines && u.size < PieceBytes && time.Since(u.sentAt) < pieceAge {
		return nil
	}
	return u.send(ctx)
}

func (u *Upload) send(ctx context.Context) error {
	if len(u.piece) == 0 {
		return nil
	}
	head := []any{u.ref.String(), u.rules.encode(), u.sent, uploadPatience.Milliseconds()}
	var lines []any
	var blobs []*buildgate.File
	for _, line := range u.piece {
		lines = append(lines, line.args...)
		if line.job != nil {
			blobs = append(blobs, line.job.Blobs()...)
		}
	}
	r, err := u.store.add(ctx, adding{u.ref.Tenant, u.rules, blobs, func(sources []any) (reply, error) {
		return u.store.run(ctx, "batch_stage", slices.Concat(head, sources, lines)...)
	}})
	if gone, ok := errors.AsType[*BaseGoneError](err); ok {
		for i, line := range u.piece {
			if line.job != nil && gone.affects(line.job) {
				u.piece[i] = refusedLine(line.number, RefuseBase(line.job))
			}
		}
		return u.send(ctx)
	}
	u.piece, u.size, u.sent, u.sentAt = nil, 0, u.lines, time.Now()
	return stagingError(u.rules, r, err)
}

// RefuseBase returns the refusal of a round that got a [*BaseGoneError].
func RefuseBase(job *buildgate.Job) *api.Refusal {
	refusal := api.Refuse(api.ReasonNotFound, "base", "the base %q has expired, or was deleted", job.Base)
	refusal.Ref, refusal.Labels = job.Ref, job.Labels
	return refusal
}

// Open starts all the lines. Its error is a [*RepeatedError] if the idempotency key was used before.
func (u *Upload) Open(ctx context.Context, idempotency Idempotency) (api.Batch, []Task, error) {
	if err := u.send(ctx); err != nil {
		return api.Batch{}, nil, err
	}
	r, err := u.store.run(ctx, "batch_open", u.ref.String(), idempotency.name(), idempotency.Request, u.lines)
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
func (u *Upload) Discard(ctx context.Context) { _ = u.store.discard(ctx, u.ref) }
