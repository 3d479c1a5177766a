package warm

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/cli/local"
	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/executor/images"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// sharedEngine is what outlives a command. It is opened as a lone command's is, so it fails and builds alike, and starts
// only the sandboxes that builds ask for.
type sharedEngine struct {
	settings *setup.Settings
	defaults api.Limits
	log      *slog.Logger

	opening sync.Mutex
	opened  atomic.Pointer[openEngine]
}

type openEngine struct {
	*executor.Executor
	docker *sandbox.Engine // to look the images up again
}

func (s *sharedEngine) isOpen() bool { return s.opened.Load() != nil }

// lend returns the engine for one command, and opens it if need be. A failure is not remembered.
func (s *sharedEngine) lend(ctx context.Context, log *slog.Logger, warnings map[string]error) (local.Engine, error) {
	s.opening.Lock()
	defer s.opening.Unlock()
	if !s.isOpen() {
		engine, err := executor.Open(ctx, s.settings, executor.Options{Defaults: s.defaults, KeepIdle: true, Log: s.log})
		if err != nil {
			return nil, err
		}
		docker, err := sandbox.Connect(ctx)
		if err != nil {
			return nil, errors.Join(err, engine.Close())
		}
		s.opened.Store(&openEngine{engine, docker})
	}
	return lentEngine{s.opened.Load(), log, warnings}, nil
}

// check reports whether a new process would build with the same images and packages. It also returns the warning that
// such a process would give for each toolchain.
func (s *sharedEngine) check(ctx context.Context) (warnings map[string]error, current bool) {
	engine, warnings := s.opened.Load(), map[string]error{}
	if engine == nil {
		return warnings, true
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	for _, served := range engine.Toolchains() {
		language, _ := registry.Find(served.Name)
		image, err := images.Find(ctx, engine.docker, s.settings, language)
		if _, stale := errors.AsType[*sandbox.StaleImageError](err); stale {
			warnings[served.Name], err = err, nil
		}
		if err != nil || image.ID != served.Image || !s.feedHas(language, served.Packages) {
			return warnings, false
		}
	}
	engine.Refresh() // for a build that follows `gate packages add` at once
	return warnings, true
}

// feedHas reports whether no package has been removed, which a compiler may have loaded.
func (s *sharedEngine) feedHas(language toolchain.Language, known []api.Package) bool {
	if language.Feed == nil {
		return true
	}
	packages, err := language.Feed.List(s.settings.FeedDir)
	return err == nil && !slices.ContainsFunc(known, func(p api.Package) bool { return !slices.Contains(packages, p) })
}

func (s *sharedEngine) close() error {
	engine := s.opened.Load()
	if engine == nil {
		return nil
	}
	return errors.Join(engine.Close(), engine.docker.Close())
}

// lentEngine repeats for each command the warnings that the executor gives only once.
type lentEngine struct {
	local.Engine
	log      *slog.Logger
	warnings map[string]error
}

func (e lentEngine) Serve(ctx context.Context, toolchain string) error {
	if warning := e.warnings[toolchain]; warning != nil {
		e.log.Warn(warning.Error())
	}
	return e.Engine.Serve(ctx, toolchain)
}

func (lentEngine) Close() error { return nil }
