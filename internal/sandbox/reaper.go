package sandbox

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"

	"github.com/buildgate/buildgate/internal/workspace"
)

// Reap removes the containers and workspaces that dead owners left in this root, and any container of this owner's that
// could not be removed when its time came. It counts what it removed.
func (e *Engine) Reap(ctx context.Context, owner *workspace.Owner) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	// Only this root's containers are listed, since whether another root's owners are alive cannot be seen from here.
	inRoot := filters.NewArgs(filters.Arg("label", RootLabel+"="+owner.Root))
	found, err := e.docker.ContainerList(ctx, container.ListOptions{All: true, Filters: inRoot})
	reaped := 0
	for _, c := range found {
		own := c.Labels[OwnerLabel] == owner.ID
		if len(c.Names) == 0 || !own && owner.Alive(c.Labels[OwnerLabel]) {
			continue
		}
		if _, inUse := e.live.Load(strings.TrimPrefix(c.Names[0], "/")); inUse {
			continue
		}
		if own { // it may have been released since the list was made
			if _, err := e.docker.ContainerInspect(ctx, c.ID); err != nil {
				continue
			}
		}
		err = errors.Join(err, e.remove(c.ID))
		reaped++
	}
	folders, folderErr := owner.Reap()
	return reaped + folders, errors.Join(err, folderErr)
}

// awaitRemoval polls, since a wait that begins just as the removal ends is never answered by some engines.
func (e *Engine) awaitRemoval(ctx context.Context, name string) error {
	for {
		if _, err := e.docker.ContainerInspect(ctx, name); err != nil {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}
