package sandbox

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
)

// Reap removes the containers and workspaces that dead owners left in this root, and any container of this owner's that
// could not be removed when its time came. It counts what it removed.
func (d *Docker) Reap(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	// Only this root's: whether another root's owners are alive cannot be seen from here.
	found, err := d.Engine.docker.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", RootLabel+"="+d.Owner.Root))})
	reaped := 0
	for _, c := range found {
		owner := c.Labels[OwnerLabel]
		if len(c.Names) == 0 || owner != d.Owner.ID && d.Owner.Alive(owner) {
			continue
		}
		if _, inUse := d.live.Load(strings.TrimPrefix(c.Names[0], "/")); inUse {
			continue
		}
		if owner == d.Owner.ID { // it may have been released since the list was made
			if _, err := d.Engine.docker.ContainerInspect(ctx, c.ID); err != nil {
				continue
			}
		}
		err = errors.Join(err, d.Engine.remove(c.ID))
		reaped++
	}
	folders, folderErr := d.Owner.Reap()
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
