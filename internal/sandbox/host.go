package sandbox

import (
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/workspace"
)

// Host runs tools as this user, with no isolation and no limit but time. It is never a fallback: the caller asks for it.
type Host struct {
	Owner       *workspace.Owner
	Log         *slog.Logger
	Environment []string
}

// Start returns a box that claims nothing.
func (h *Host) Start(context.Context, api.Limits, bool) (*Box, error) {
	w, err := h.Owner.New()
	if err != nil {
		return nil, err
	}
	box := newBox(w, w.FilesDir(), filepath.Join(w.Dir, "work"))
	box.Isolation.Claim, box.Isolation.Reason = api.ClaimNone, "the host backend isolates nothing"
	box.promote = func(context.Context) error { return nil }
	box.limit = func(context.Context, api.Limits) error { return nil }
	box.release = func() {
		<-box.lost
		if err := w.Remove(); err != nil {
			h.Log.Warn("a workspace was not removed", "error", err)
		}
	}
	s := &guest.Supervisor{
		SourceDir: box.SourceDir, WorkDir: box.WorkDir,
		Environment: append([]string{"HOME=" + w.Dir, "TMPDIR=" + w.Dir, "PATH=" + os.Getenv("PATH")}, h.Environment...),
	}
	in, requests := io.Pipe()
	box.connect(requests, func(stdout, _ io.Writer) { s.Serve(in, stdout) })
	return box, nil
}

// ChangesLimits implements Backend. There are none to change.
func (*Host) ChangesLimits() bool { return true }

// ForPrograms implements Backend.
func (h *Host) ForPrograms() Backend { return h }
