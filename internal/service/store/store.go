// Package store keeps the service's records in Redis, where they are the only truth about a build. Every change is one
// Lua script from lua/, which is atomic and safe to run twice. It knows no HTTP, Docker or asynq: a call that queues a
// build returns [Task]s, for the caller to put on the queue.
package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// callTimeout keeps a 503 quick while Redis is frozen or cut off.
const callTimeout = 2 * time.Second

var (
	// ErrNotFound says that the tenant has no such build or batch.
	ErrNotFound = errors.New("not found")
	// ErrStale says that the build has moved on: it has ended, or another attempt has it.
	ErrStale = errors.New("the build has moved on")
)

// UnavailableError says that Redis did not do what was asked, or did not say so.
type UnavailableError struct {
	// Full is set if Redis has reached its memory limit.
	Full bool
	// MayHaveWritten is set if a write was sent and no answer came.
	MayHaveWritten bool
	// Slow is set if Redis was reached, and did not answer in time.
	Slow bool
	// Unreplicated is set if too few replicas acknowledge what is written.
	Unreplicated bool
	Err          error
}

func (e *UnavailableError) Error() string { return "redis: " + e.Err.Error() }
func (e *UnavailableError) Unwrap() error { return e.Err }

// Store is safe for concurrent use.
type Store struct {
	client   *redis.Client
	scripts  map[string]script
	replicas replicas
}

type script struct {
	*redis.Script
	name   string
	writes bool
}

//go:embed lua
var lua embed.FS

// Open returns a store on the Redis at address. It does not connect.
func Open(address string) (*Store, error) {
	scripts, err := loadScripts()
	if err != nil {
		return nil, err
	}
	client, err := NewClient(address)
	if err != nil {
		return nil, err
	}
	return &Store{client: client, scripts: scripts}, nil
}

// Close closes the connections.
func (s *Store) Close() error { return s.client.Close() }

// loadScripts puts the library between each script's first line, which holds its flags, and the rest of it.
func loadScripts() (map[string]script, error) {
	var library []byte
	for _, name := range []string{"base", "sources", "room", "stats", "turns", "flow", "lines"} {
		text, err := lua.ReadFile("lua/lib/" + name + ".lua")
		if err != nil {
			return nil, err
		}
		library = append(library, text...)
	}
	files, err := fs.Glob(lua, "lua/*.lua")
	scripts := map[string]script{}
	for _, file := range files {
		text, err := lua.ReadFile(file)
		if err != nil {
			return nil, err
		}
		flags, body, _ := strings.Cut(string(text), "\n")
		name := strings.TrimSuffix(strings.TrimPrefix(file, "lua/"), ".lua")
		scripts[name] = script{redis.NewScript(flags + "\n" + string(library) + body), name, !strings.Contains(flags, "no-writes")}
	}
	return scripts, err
}

// run runs a script. A reply of false is an empty reply.
func (s *Store) run(ctx context.Context, name string, args ...any) (reply, error) {
	return metered(ctx, func(allowance int) (reply, error) {
		return s.runOnce(ctx, s.scripts[name], append([]any{allowance}, args...))
	})
}

func (s *Store) runOnce(ctx context.Context, script script, args []any) (reply, error) {
	transfer := time.Duration(sizeOf(args)>>22) * time.Second // one record can be far larger than a piece
	ctx, cancel := context.WithTimeout(ctx, callTimeout+transfer)
	defer cancel()
	value, err := s.eval(ctx, script, args)
	if redis.HasErrorPrefix(err, unmigrated) {
		if _, err := s.Migrate(ctx); err != nil {
			return reply{}, unavailable("migrate", err)
		}
		value, err = s.eval(ctx, script, args)
	}
	unanswered := err != nil && !certain(err)
	if unanswered && ctx.Err() == nil && !errors.Is(err, errUnacknowledged) { // the connection may only have gone stale
		value, err = s.eval(ctx, script, args)
	}
	if err != nil && !errors.Is(err, redis.Nil) {
		down := unavailable(script.name, err)
		down.MayHaveWritten = unanswered && script.writes
		return reply{}, down
	}
	return reply{value}, nil
}

func unavailable(call string, err error) *UnavailableError {
	timeout, ok := errors.AsType[net.Error](err)
	return &UnavailableError{
		Full: redis.IsOOMError(err), Slow: ok && timeout.Timeout() && !certain(err) || redis.HasErrorPrefix(err, "BUSY"),
		Unreplicated: errors.Is(err, errUnacknowledged) || errors.Is(err, errFewReplicas), Err: fmt.Errorf("%s: %w", call, err),
	}
}

// certain reports whether err proves that a script wrote nothing: Redis refused it, or was never reached.
func certain(err error) bool {
	_, refused := errors.AsType[redis.Error](err)
	failed, ok := errors.AsType[*net.OpError](err)
	return refused || errors.Is(err, errFewReplicas) || ok && failed.Op == "dial"
}

func sizeOf(args []any) (size int) {
	for _, arg := range args {
		if data, ok := arg.([]byte); ok {
			size += len(data)
		}
	}
	return size
}
