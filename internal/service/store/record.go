package store

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// Ref names a tenant's build or batch.
type Ref struct{ Tenant, ID string }

func (r Ref) String() string { return r.Tenant + ":" + r.ID }

// ParseRef undoes [Ref.String].
func ParseRef(text string) Ref {
	tenant, id, _ := strings.Cut(text, ":")
	return Ref{tenant, id}
}

// Record is a build as it was stored at one moment.
type Record struct {
	Ref   Ref
	Build api.Build
	// Job is there if it was asked for, without its files' contents: see [Store.Load].
	Job *buildgate.Job
	// Output and RunOutput are what the running attempt's build and program have printed so far, with [WithOutput].
	Output, RunOutput string
	// Token changes with every move of the build. A write that names an older one is refused.
	Token string
	// Ticket counts the times that the build was queued, so it tells one attempt's output from another's.
	Ticket      int
	MaxAttempts int
}

// Part says what to read besides the build.
type Part string

// WithProgress is the job and the output.
const (
	BuildOnly    Part = ""
	WithJob      Part = "job"
	WithOutput   Part = "output"
	WithProgress Part = "progress"
)

// Read returns a build's record, or [ErrNotFound].
func (s *Store) Read(ctx context.Context, ref Ref, part Part) (Record, error) {
	r, err := s.run(ctx, "read", ref.String(), string(part))
	if err != nil {
		return Record{}, err
	}
	return r.record()
}

// Cached returns the result that is kept under a cache key, or [ErrNotFound].
func (s *Store) Cached(ctx context.Context, tenant, key string) (api.Result, error) {
	r, err := s.run(ctx, "cached", tenant, key)
	if err != nil {
		return api.Result{}, err
	}
	record, err := r.record()
	return record.Build.Result, err
}

// The places in the reply of `describe`, in lua/lib/base.lua.
const (
	atBuild = iota
	atState
	atTrack
	atAttempts
	atMaxAttempts
	atStarted
	atTicket
	atToken
	atRef
	atOutput
	atJob
	atProgress
)

func (r reply) record() (Record, error) {
	if r.absent() {
		return Record{}, ErrNotFound
	}
	record := Record{
		Ref: ParseRef(r.at(atRef).text()), Token: r.at(atToken).text(),
		Output: r.at(atOutput).at(0).text(), RunOutput: r.at(atOutput).at(1).text(),
		Ticket: r.at(atTicket).int(), MaxAttempts: r.at(atMaxAttempts).int(),
	}
	build := &record.Build
	if err := r.at(atBuild).decode(build); err != nil {
		return Record{}, fmt.Errorf("the record of %s: %w", record.Ref, err)
	}
	// Until a build ends, what changes about it is kept beside its JSON, which the scripts never parse.
	if !build.Status.Ended() {
		build.Lane, build.Attempts = Track(r.at(atTrack).text()).Lane(), r.at(atAttempts).int()
		if r.at(atState).text() == string(api.StatusRunning) {
			build.Status, build.StartedAt = api.StatusRunning, time.UnixMicro(r.at(atStarted).int64()).UTC()
			if r.at(atProgress).decode(&build.Progress) != nil { // there is none until the lease is first renewed
				build.Progress = nil
			}
		}
	}
	if r.at(atJob).absent() {
		return record, nil
	}
	if err := r.at(atJob).decode(&record.Job); err != nil {
		return Record{}, fmt.Errorf("the job of %s: %w", record.Ref, err)
	}
	record.Job.Lane = build.Lane
	return record, nil
}

func (r reply) records() ([]Record, error) {
	var records []Record
	for _, item := range r.list() {
		if item.absent() { // evicted, or deleted by hand
			continue
		}
		record, err := item.record()
		if err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}
