package sandbox

import (
	"context"
	"errors"

	"github.com/buildgate/buildgate/internal/workspace"
)

// Reap removes the containers and workspaces that dead owners left in this root, and any container of this owner's that
// could not be removed when its time came. It counts what it removed.
func (e *Engine) Reap(ctx context.Context, owner *workspace.Owner) (int, error) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	// Only this root's containers are listed, since whether another root's owners are alive cannot be seen from here.
	found, err := e.docker.labelled(ctx, RootLabel, owner.Root)
	reaped := 0
	for name, labels := range found {
		own := labels[OwnerLabel] == owner.ID
		if _, inUse := e.live.Load(name); inUse || !own && owner.Alive(labels[OwnerLabel]) {
			continue
		}
		if own { // it may have been released since the list was made
			if _, err := e.docker.resourcesOf(ctx, name); err != nil {
				continue
			}
		}
		err = errors.Join(err, e.remove(name))
		reaped++
	}
	folders, folderErr := owner.Reap()
	return reaped + folders, errors.Join(err, folderErr)
}
