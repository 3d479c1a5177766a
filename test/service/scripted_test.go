package service

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// scripted is an executor that does what the lines of a job's files say.
type scripted struct {
	toolchains []string
	digest     string
	engineDown atomic.Bool
	// broken is the toolchain with which nothing can be built, if any.
	broken atomic.Value
	// release lets one held build go on; closing it lets them all.
	release chan struct{}

	mu            sync.Mutex
	started       []string // the jobs' refs
	held, stopped int
}

func (s *scripted) Ready() bool { return !s.engineDown.Load() }

func (s *scripted) EngineUp(context.Context) error {
	if s.engineDown.Load() {
		return errors.New("no engine")
	}
	return nil
}

func (s *scripted) Probe(_ context.Context, toolchain string) (api.Isolation, error) {
	if s.broken.Load() == toolchain {
		return api.Isolation{}, errors.New("no space left on device")
	}
	return api.Isolation{}, nil
}

func (s *scripted) Toolchains() []api.Toolchain {
	var all []api.Toolchain
	for _, name := range s.toolchains {
		all = append(all, api.Toolchain{Name: name, Digest: s.digest, Frameworks: []string{"net10.0"}, Packages: []api.Package{}})
	}
	return all
}

func (s *scripted) Pools() []api.Pool { return []api.Pool{{Name: "compiler", Idle: 1}} }

func (s *scripted) Build(ctx context.Context, job *buildgate.Job, live func(string)) (api.Result, error) {
	s.note(func() { s.started = append(s.started, job.Ref) })
	if _, err := s.Probe(ctx, job.Toolchain); err != nil {
		return api.Result{}, err
	}
	result := buildgate.EmptyResult(job, api.StatusPassed)
	for _, file := range job.Files {
		for line := range strings.Lines(string(file.Content)) {
			switch verb, text, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
			case "print":
				result.Output += text + "\n"
				live(text + "\n")
			case "say":
				buildgate.RunWatcher(ctx)(text + "\n")
			case "error":
				result.Status, result.Cause = api.StatusFailed, api.CauseCode
				result.Counts.Errors++
				result.Checked = map[string]api.Stage{".": api.StageBodies}
				result.Diagnostics = append(result.Diagnostics, api.Diagnostic{
					Severity: api.SeverityError, Code: "CS0029", Origin: api.OriginCompiler, Message: text, Path: file.Path, Line: 1, Column: 1,
				})
			case "take":
				d, _ := time.ParseDuration(text)
				time.Sleep(d)
			case "timeout":
				result.Status, result.Cause = api.StatusFailed, api.CauseLimit
			case "hold":
				if err := s.hold(ctx); err != nil {
					return api.Result{}, err
				}
			case "hand-over":
				if job.Lane == api.LaneFast {
					return api.Result{}, &buildgate.HandOver{Reason: "scripted", Detail: "the script says so"}
				}
			case "fault":
				return api.Result{}, errors.New("scripted fault")
			case "unisolated":
				return api.Result{}, &buildgate.Fault{Code: api.CodeNotIsolated, Message: "scripted"}
			case "panic":
				panic("scripted")
			}
		}
	}
	return result, s.EngineUp(ctx)
}

func (s *scripted) hold(ctx context.Context) error {
	s.note(func() { s.held++ })
	defer s.note(func() { s.held-- })
	select {
	case <-s.release:
		return nil
	case <-ctx.Done():
		s.note(func() { s.stopped++ })
		return ctx.Err()
	}
}

func (s *scripted) note(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

func (s *scripted) state() (started []string, held, stopped int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.started), s.held, s.stopped
}
