package store

import (
	"context"
	_ "embed"

	"github.com/redis/go-redis/v9"
)

// unmigrated starts the error of any script that meets a Redis on which the migration has not run.
const unmigrated = "UNMIGRATED"

//go:embed lua/migrations/v2.lua
var migration string

// Migrate brings what an older release stored up to date, and returns how many builds that was. It is one script, so
// nothing else runs meanwhile, and it finishes even if the caller dies. A second run does nothing.
// Any other call runs it first
// if need be, since Redis may be away when a process starts.
func (s *Store) Migrate(ctx context.Context) (builds int, err error) {
	return redis.NewScript(migration).Run(ctx, s.client, nil).Int()
}
