package store

import (
	"context"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// What a build is charged besides its JSON and its sources.
const (
	recordOverhead = 2560    // its keys, its fields and its places in the shared sets, as measured
	termOverhead   = 128     // its place in one index
	verdictReserve = 4 << 10 // a usual verdict; a larger one is stored all the same
)

// Submission is an admitted build that is to be stored.
type Submission struct {
	Build       api.Build
	Job         *buildgate.Job
	Idempotency Idempotency
	// Cached, if set, ends the build as it is stored.
	Cached *Verdict
}

// Submit stores a build with its sources and queues it, or stores nothing. Its error is an [*api.Refusal] if the tenant
// lacks room, and a [*RepeatedError] if the idempotency key was used before.
func (s *Store) Submit(ctx context.Context, rules Rules, sub Submission) ([]Task, error) {
	args := []any{sub.Job.Tenant, rules.encode(), sub.Idempotency.name(), sub.Idempotency.Request}
	args = appendBuild(args, 0, sub.Build, sub.Job)
	if sub.Cached != nil {
		args = sub.Cached.appendTo(args)
	}
	r, err := s.run(ctx, "submit", args...)
	if err != nil {
		return nil, err
	}
	if r.at(0).text() == "repeated" {
		return nil, r.at(2).repeated()
	}
	return r.at(1).tasks(), rules.refusal(r.at(0).text())
}

// entry heads the arguments that `take_entry` reads, in lua/lib/room.lua.
type entry struct {
	Line    int    `json:"line,omitempty"`
	Refusal string `json:"refusal,omitempty"`
	ID      string `json:"id,omitempty"`
	Track   Track  `json:"lane,omitempty"`
	Digests string `json:"digests"`
	Terms   string `json:"terms"`
	Webhook bool   `json:"webhook"`
	Bytes   int    `json:"bytes"`
}

func appendBuild(args []any, line int, build api.Build, job *buildgate.Job) []any {
	var digests []string
	var contents []any
	seen := map[string]bool{}
	for _, file := range job.Blobs() {
		if !seen[file.Digest] {
			seen[file.Digest] = true
			digests, contents = append(digests, file.Digest), append(contents, file.Content)
		}
	}
	terms := termsOf(build)
	head := entry{
		Line: line, ID: build.ID, Track: TrackOf(job), Webhook: job.Webhook != "",
		Digests: strings.Join(digests, " "), Terms: strings.Join(terms, " "),
	}
	buildJSON, jobJSON := encode(build), encode(job)
	head.Bytes = len(buildJSON) + len(jobJSON) + len(head.Digests) + len(terms)*termOverhead + recordOverhead + verdictReserve
	return append(append(args, encode(head), buildJSON, jobJSON), contents...)
}
