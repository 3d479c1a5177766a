package executor

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// probeBytes is more than a full disk has left, and more than most submissions.
const probeBytes = 1 << 20

// Probe starts one of a toolchain's sandboxes, gives it a file, and returns what it saw from inside. Its error is why no
// job could be built now.
func (e *Executor) Probe(ctx context.Context, toolchain string) (api.Isolation, error) {
	s, err := e.station(ctx, toolchain)
	if err != nil {
		return api.Isolation{}, err
	}
	return e.probe(ctx, s)
}

func (e *Executor) probe(ctx context.Context, s *station) (api.Isolation, error) {
	box, err := s.backend.Start(ctx, s.defaults, false)
	if err != nil && e.engine != nil && e.engine.Info.IsGVisor(e.settings.Runtime) {
		const why = "gVisor shows a sandbox neither its limits nor its seccomp filter, so nothing can be verified; set GATE_RUNTIME=runc"
		return api.Isolation{}, fmt.Errorf("%s (%w)", why, err)
	}
	if err != nil {
		return api.Isolation{}, fmt.Errorf("no sandbox can be started: %w", err)
	}
	defer e.upkeep.Go(box.Close)
	content := make([]byte, probeBytes)
	_, _ = rand.Read(content) // a file system may store zeros in no room
	return box.Isolation, box.Fill([]buildgate.File{{Path: "probe", Content: content}})
}

// pathless is a fault whose text has the names of settings in place of this machine's folders.
type pathless struct {
	error
	folders *strings.Replacer
}

func (p pathless) Error() string { return p.folders.Replace(p.error.Error()) }
func (p pathless) Unwrap() error { return p.error }

func (e *Executor) withoutPaths(err error) error {
	return pathless{err, strings.NewReplacer(e.owner.Root, "$GATE_WORKSPACE_ROOT", e.feedDir, "$GATE_FEED_DIR")}
}
