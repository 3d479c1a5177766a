package store

import (
	"context"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// What a build is charged besides its JSON and its sources.
const (
	recordOverhead = 2560    // its keys, its fields and its places in the shared sets, as measured
	termOverhead   = 128     // its place in one index
	verdictReserve = 4 << 10 // a usual verdict; a larger one is cut if the tenant has no more room
)

// Submission is an admitted build that is to be stored.
type Submission struct {
	Build       api.Build
	Job         *buildgate.Job
	Idempotency Idempotency
	// Cached, if set, ends the build as it is stored. If the verdict has to be cut, Submit cuts this one too.
	Cached *Verdict
}

// Submit stores a build with its sources and queues it, or stores nothing. Its error is an [*api.Refusal] if the tenant
// lacks room, a [*RepeatedError] if the idempotency key was used before, and a [*BaseGoneError].
func (s *Store) Submit(ctx context.Context, rules Rules, sub Submission) ([]Task, error) {
	head := []any{sub.Job.Tenant, rules.encode(), sub.Idempotency.name(), sub.Idempotency.Request}
	build := entryOf(0, sub.Build, sub.Job)
	if sub.Cached != nil {
		build = sub.Cached.appendTo(build)
	}
	r, err := s.add(ctx, adding{sub.Job.Tenant, rules, sub.Job.Blobs(), func(sources []any) (reply, error) {
		return s.run(ctx, "submit", slices.Concat(head, sources, build)...)
	}})
	if err != nil {
		return nil, err
	}
	if r.at(0).text() == "repeated" {
		return nil, r.at(2).repeated()
	}
	if r.at(2).int() == 1 {
		sub.Cached.Build = cut(sub.Cached.Build)
	}
	return r.at(1).tasks(), rules.refusal(r.at(0).text())
}

// entry heads the arguments that `take_entry` reads, in lua/lib/room.lua.
type entry struct {
	Line    int    `json:"line,omitempty"`
	Refusal string `json:"refusal,omitempty"`
	ID      string `json:"id,omitempty"`
	Track   Track  `json:"track,omitempty"`
	Terms   string `json:"terms"`
	Webhook bool   `json:"webhook"`
	Bytes   int    `json:"bytes"`
}

// entryOf returns the arguments that `take_entry` reads for a build.
func entryOf(line int, build api.Build, job *buildgate.Job) []any {
	blobs := distinctFiles(job.Blobs())
	digests := make([]byte, 0, len(blobs)*(2*sha256.Size+1))
	for _, file := range blobs {
		digests = append(append(digests, ' '), file.Digest...)
	}
	terms := termsOf(build)
	head := entry{Line: line, ID: build.ID, Track: TrackOf(strings.Join(job.Toolchains(), "+"), job.Lane), Webhook: job.Webhook != "", Terms: strings.Join(terms, " ")}
	buildJSON, jobJSON := encode(build), encode(job)
	head.Bytes = len(buildJSON) + len(jobJSON) + len(digests) + len(terms)*termOverhead + recordOverhead + verdictReserve
	return []any{encode(head), buildJSON, jobJSON, digests[1:]}
}
