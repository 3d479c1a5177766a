package executor

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
)

// probeBytes is more than a full disk has left, and more than most submissions.
const probeBytes = 1 << 20

// Probe starts one of a toolchain's sandboxes, and gives it a file. Its error is why no job could be built now.
func (e *Executor) Probe(ctx context.Context, toolchain string) error {
	s, err := e.station(ctx, toolchain)
	if err != nil {
		return err
	}
	box, err := s.backend.Start(ctx, s.defaults, false)
	if err != nil {
		return err
	}
	defer box.Close()
	content := make([]byte, probeBytes)
	_, _ = rand.Read(content) // a file system may store zeros in no room
	return box.Fill([]buildgate.File{{Path: "probe", Content: content}})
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
