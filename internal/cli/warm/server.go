package warm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/local"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/report"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// Config says how the process builds.
type Config struct {
	// Key is the last argument that the process was started with.
	Key      string
	Policy   buildgate.Policy
	Settings *setup.Settings
	// NewLog returns a log that writes as the command's own does.
	NewLog func(io.Writer) *slog.Logger
}

type server struct {
	Config
	life     *life
	audience audience
	engine   sharedEngine
	stop     context.CancelFunc
}

// Serve is the process that a [Client] starts. It returns when the process should exit, having removed all that it made.
func Serve(ctx context.Context, config Config) error {
	inherited := os.NewFile(listenerFD, "socket")
	listener, err := net.FileListener(inherited)
	if err != nil {
		return fmt.Errorf("only gate itself starts this command, when GATE_KEEP_WARM is set: %w", err)
	}
	_ = inherited.Close() // the listener has its own
	// The socket goes last, so that `gate stop` can wait for a process that is already ending.
	defer removeSocket(listener.Addr().String())

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	s := &server{Config: config, life: newLife(), stop: stop}
	s.engine = sharedEngine{settings: config.Settings, defaults: config.Policy.Defaults, log: config.NewLog(&s.audience)}
	context.AfterFunc(ctx, s.life.retire)
	go s.accept(ctx, listener)
	<-s.life.over
	return s.engine.close()
}

func (s *server) accept(ctx context.Context, listener net.Listener) {
	defer s.life.retire()
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		s.life.enter()
		go s.handle(ctx, conn)
	}
}

func (s *server) handle(ctx context.Context, conn net.Conn) {
	defer func() { _ = conn.Close() }()
	from := json.NewDecoder(conn)
	var first hello
	err := from.Decode(&first)
	if first.Stop {
		s.stop()
		s.life.leave()
		_, _ = io.Copy(io.Discard, conn) // holds it open until the process exits
		return
	}
	defer s.life.leave()
	if err != nil { // the command only wanted to know that this process lives
		return
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	warnings, current := s.engine.check(ctx)
	if first.Key != s.Key || !current {
		s.life.retire()
	}
	to, accepted := &command{answers: json.NewEncoder(conn)}, s.life.takesBuilds()
	if to.send(greeting{Accepted: accepted}) != nil || !accepted {
		return
	}
	var o order
	if from.Decode(&o) != nil {
		return
	}
	wanted, hungUp := context.WithCancel(ctx)
	go func() {
		_, _ = io.Copy(io.Discard, conn)
		hungUp()
	}()
	if o.Watched {
		wanted = buildgate.WatchProgress(wanted, func(now api.Progress) { _ = to.send(answer{Progress: &now}) }) // the command may have gone
	}
	got := s.build(wanted, to, o.Submission, warnings)
	// With no engine there is nothing to keep, and one that is at fault gets a new start.
	if s.engine.isOpen() {
		s.life.keepFor(o.KeepFor)
	}
	if got.Build.Status == api.StatusError && !report.BadChecker(got.Build) {
		s.life.retire()
	}
	if ctx.Err() == nil {
		_ = to.send(answer{Outcome: &got}) // the command may have gone
	}
}

func (s *server) build(ctx context.Context, to *command, submission []byte, warnings map[string]error) outcome {
	s.audience.add(to)
	defer s.audience.remove(to)
	log := s.NewLog(to)
	gate := local.New(local.Config{
		Admission: registry.Admission(s.Policy), Concurrency: s.Settings.Concurrency, Log: log,
		Open: func() (local.Engine, error) { return s.engine.lend(ctx, log, warnings) },
	})
	build, err := gate.BuildJSON(ctx, submission)
	if refusal, ok := errors.AsType[*api.Refusal](err); ok {
		return outcome{Refusal: refusal}
	} else if err != nil {
		return outcome{Fault: err.Error()}
	}
	files, _ := gate.Files(ctx, build.ID) // without them, the report has no source lines
	return outcome{Build: build, Files: files}
}
