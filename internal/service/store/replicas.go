package store

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// replicaTimeout is how long replicas get to acknowledge. It is within callTimeout.
const replicaTimeout = time.Second

var (
	// accepting are the scripts after which a caller is told that a build was taken. They fail without the replicas.
	accepting = []string{"submit", "batch_open", "idempotency", "writable"}
	// showing are those after which a caller is shown a verdict or a deletion. They wait for replicas that are there.
	showing = []string{"read", "list", "batch_read", "batch_list", "batch_lines", "batch_matches", "delete", "batch_delete"}

	errUnacknowledged = errors.New("too few replicas acknowledged")
	errFewReplicas    = errors.New("too few replicas are connected")
)

type replicas struct {
	needed int
	// lacking is set from an acknowledgement that failed until one succeeds.
	lacking atomic.Bool
}

// NeedReplicas makes the store accept a build only once this many replicas have it. Call it before any other method.
func (s *Store) NeedReplicas(n int) { s.replicas.needed = n }

// eval runs a script, and waits for the replicas if a caller will hear of its result.
func (s *Store) eval(ctx context.Context, script script, args []any) (any, error) {
	accepts, lacking := slices.Contains(accepting, script.name), s.replicas.lacking.Load()
	if accepts && lacking {
		return nil, errFewReplicas
	}
	if s.replicas.needed == 0 || lacking || !accepts && !slices.Contains(showing, script.name) {
		return script.Run(ctx, s.client, nil, args...).Result()
	}
	var result *redis.Cmd
	acknowledged, err := s.acknowledge(ctx, func(p redis.Pipeliner) { result = script.EvalSha(ctx, p, nil, args...) })
	if redis.HasErrorPrefix(result.Err(), "NOSCRIPT") && acknowledged {
		acknowledged, err = s.acknowledge(ctx, func(p redis.Pipeliner) { result = script.Eval(ctx, p, nil, args...) })
	}
	if err == nil && !acknowledged && s.replicas.lacking.CompareAndSwap(false, true) {
		go s.awaitReplicas()
	}
	switch {
	case redis.HasErrorPrefix(result.Err(), "NOSCRIPT") && err == nil: // a new primary, with no replica yet
		return s.eval(ctx, script, args)
	case result.Err() != nil && !errors.Is(result.Err(), redis.Nil):
		return nil, result.Err()
	case err != nil:
		return nil, errors.Join(errUnacknowledged, errors.New(err.Error())) // not even Redis's refusal of WAIT undoes the script
	}
	if accepts && !acknowledged {
		return nil, errUnacknowledged
	}
	return result.Result()
}

// acknowledge sends commands, and reports whether the replicas have all that the primary had after them. WAIT covers
// only its own connection's writes, and PUBLISH is the one write that costs no memory and no fsync.
func (s *Store) acknowledge(ctx context.Context, commands func(redis.Pipeliner)) (bool, error) {
	pipeline := s.client.Pipeline()
	commands(pipeline)
	pipeline.Publish(ctx, "gate:v2:acknowledge", "")
	wait := pipeline.Do(ctx, "wait", s.replicas.needed, replicaTimeout.Milliseconds())
	_, _ = pipeline.Exec(ctx) // each command has its own error
	count, err := wait.Int()
	return count >= s.replicas.needed, err
}

// awaitReplicas asks until the replicas are back, so that no caller has to wait for that.
func (s *Store) awaitReplicas() {
	for {
		ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
		acknowledged, err := s.acknowledge(ctx, func(redis.Pipeliner) {})
		cancel()
		if acknowledged || errors.Is(err, redis.ErrClosed) {
			s.replicas.lacking.Store(false)
			return
		}
		time.Sleep(replicaTimeout / 10)
	}
}
