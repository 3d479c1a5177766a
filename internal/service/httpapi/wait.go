package httpapi

import (
	"errors"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/store"
)

// slowPoll is how often a wait reads the record anyway, in case the news of a change was lost.
const slowPoll = time.Second

// await calls ended whenever there is news, until it reports true or the call's wait is over. A read that fails does
// not end the wait, since Redis may be back in time. The watch must be older than the caller's last read.
func (s *server) await(c *call, watch *store.Watch, ended func() bool) {
	if c.wait == 0 {
		return
	}
	c.memory.Drop(forBody) // all that was sent is stored by now
	c.memory.Drop(forAhead)
	c.memory.Drop(forSources)
	deadline, poll := time.NewTimer(c.wait), time.NewTicker(slowPoll)
	defer deadline.Stop()
	defer poll.Stop()
	for {
		select {
		case <-watch.C:
		case <-poll.C:
		case <-deadline.C:
			ended()
			return
		case <-c.ctx.Done():
			return
		case <-s.closing:
			return
		}
		if ended() {
			return
		}
	}
}

// awaitBuild returns the latest that is known of a build, once it has ended or the wait is over.
func (s *server) awaitBuild(c *call, watch *store.Watch, build api.Build) api.Build {
	if !build.Status.Ended() {
		s.await(c, watch, func() bool {
			record, err := s.store.Read(c.ctx, c.own(build.ID), store.BuildOnly)
			if err == nil {
				build = record.Build
			}
			return build.Status.Ended() || errors.Is(err, store.ErrNotFound) // it was deleted
		})
	}
	return build
}

// readBuild reads a build, after the call's wait.
func (s *server) readBuild(c *call, id string) (api.Build, error) {
	watch := s.watcher.Ended(c.own(id))
	defer watch.Close()
	record, err := s.store.Read(c.ctx, c.own(id), store.BuildOnly)
	if err != nil {
		return api.Build{}, err
	}
	return s.awaitBuild(c, watch, record.Build), nil
}

// readBatch reads a batch, after the call's wait.
func (s *server) readBatch(c *call, id string) (api.Batch, error) {
	watch := s.watcher.Ended(c.own(id))
	defer watch.Close()
	batch, err := s.store.Batch(c.ctx, c.own(id))
	if err == nil && !batch.Ended() {
		s.await(c, watch, func() bool {
			latest, err := s.store.Batch(c.ctx, c.own(id))
			if err == nil {
				batch = latest
			}
			return batch.Ended() || errors.Is(err, store.ErrNotFound) // it was deleted
		})
	}
	return batch, err
}
