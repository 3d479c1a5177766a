package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/buildgate/buildgate/api"
)

// Usage returns what a tenant holds and has used, without its bounds.
func (s *Store) Usage(ctx context.Context, tenant string) (api.Usage, error) {
	r, err := s.run(ctx, "usage", tenant)
	return r.at(0).usage(), err
}

// Usages is [Store.Usage] for every tenant that has stored a build, by name.
func (s *Store) Usages(ctx context.Context) ([]api.Usage, error) {
	r, err := s.run(ctx, "usage")
	var all []api.Usage
	for _, item := range r.list() {
		all = append(all, item.usage())
	}
	slices.SortFunc(all, func(a, b api.Usage) int { return cmp.Compare(a.Tenant, b.Tenant) })
	return all, err
}

func (r reply) usage() api.Usage {
	f := r.at(1).pairs(0)
	return api.Usage{
		Tenant: r.at(0).text(), Unfinished: f["unfinished"].int64(), StoredBytes: f["bytes"].int64(),
		Builds: f["builds"].int64(), WorkerMS: f["worker_ms"].int64(),
	}
}

// Writable returns the error that a new build would get from Redis now, if any.
func (s *Store) Writable(ctx context.Context) error {
	_, err := s.run(ctx, "writable")
	if down, ok := errors.AsType[*UnavailableError](err); ok {
		down.MayHaveWritten = false
	}
	return err
}

// Memory returns the bytes that Redis uses, and the most that it may: 0 if it has no limit.
func (s *Store) Memory(ctx context.Context) (used, limit int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	info, err := s.client.InfoMap(ctx, "memory").Result()
	return reply{info["Memory"]["used_memory"]}.int64(), reply{info["Memory"]["maxmemory"]}.int64(), err
}
