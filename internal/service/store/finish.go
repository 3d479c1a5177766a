package store

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/grade"
)

// Verdict ends a build.
type Verdict struct {
	Ref   Ref
	Build api.Build
	// Token, unless it is empty, must still be the build's.
	Token string
	// CacheKey, unless it is empty, points at this build from now on.
	CacheKey string
	// Imposed says that the verdict is not that of the worker who may be building, who must be told to stop.
	Imposed bool
}

// Finish ends builds, and reports for each whether this verdict is the one that it got. A build ends only once.
func (s *Store) Finish(ctx context.Context, verdicts ...Verdict) (written []bool, tasks []Task, err error) {
	var args []any
	for _, verdict := range verdicts {
		args = verdict.appendTo(args)
	}
	r, err := s.run(ctx, "finish", args...)
	for _, ended := range r.at(2).list() {
		written = append(written, ended.int() == 1)
	}
	return written, r.at(1).tasks(), err
}

// appendTo adds the arguments of `take_verdict`, in lua/lib/flow.lua.
func (v Verdict) appendTo(args []any) []any {
	_, lacked := grade.MissingPackages(v.Build.Result)
	head := struct {
		Ref      string     `json:"ref"`
		Token    string     `json:"token,omitempty"`
		Cache    string     `json:"cache,omitempty"`
		Imposed  bool       `json:"imposed"`
		Nonce    string     `json:"nonce"` // tells a repeat of this call from another's
		Status   api.Status `json:"status"`
		Reserved int        `json:"reserved"`
		Bucket   int64      `json:"bucket"`
		Codes    string     `json:"codes"`
		Pass     grade.Pass `json:"pass,omitempty"`
		Lacked   bool       `json:"lacked,omitempty"`
	}{
		v.Ref.String(), v.Token, v.CacheKey, v.Imposed, rand.Text(), v.Build.Status, verdictReserve,
		latencyBucket(v.Build.Timings.TotalMS), strings.Join(errorCodes(v.Build), " "), grade.PassOf(v.Build.Result), lacked,
	}
	whole, short := encode(v.Build), []byte{}
	if len(whole) > verdictReserve {
		short = encode(cut(v.Build))
	}
	return append(args, encode(head), whole, short)
}
