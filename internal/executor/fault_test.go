package executor

import (
	"errors"
	"io/fs"
	"syscall"
	"testing"

	"github.com/buildgate/buildgate/internal/workspace"
)

func TestAFaultNamesNoFolderOfTheHost(t *testing.T) {
	e := &Executor{owner: &workspace.Owner{Root: "/srv/secret"}, feedDir: "/home/op/feed"}
	err := e.withoutPaths(&fs.PathError{Op: "write", Path: "/srv/secret/1/a.py", Err: syscall.ENOSPC})
	if err.Error() != "write $GATE_WORKSPACE_ROOT/1/a.py: no space left on device" || !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}
