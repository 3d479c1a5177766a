package store

import "context"

// Delete erases a build that has ended, with the sources that nothing else needs. It returns [ErrStale] for one that has not.
func (s *Store) Delete(ctx context.Context, ref Ref) error {
	r, err := s.run(ctx, "delete", ref.String())
	if err == nil && r.int() == 0 {
		return ErrStale
	}
	return err
}

// Release lets builds that have ended be erased early, the oldest first, when their tenant needs the room.
func (s *Store) Release(ctx context.Context, refs ...Ref) error {
	args := make([]any, len(refs))
	for i, ref := range refs {
		args[i] = ref.String()
	}
	_, err := s.run(ctx, "release", args...)
	return err
}

// DeleteBatch erases a batch that has ended. Of one that has not, it reports that it is open: cancel that, and call it
// again. If the caller does not get that far, the sweeper does the rest.
func (s *Store) DeleteBatch(ctx context.Context, ref Ref) (open bool, err error) {
	r, err := s.run(ctx, "batch_delete", ref.String())
	switch state := r.text(); {
	case err != nil:
		return false, err
	case state == "open":
		return true, nil
	case state == "ended", state == "dropping":
		return false, s.discard(ctx, ref)
	}
	return false, ErrNotFound
}

func (s *Store) discard(ctx context.Context, ref Ref) error {
	for {
		if r, err := s.run(ctx, "batch_discard", ref.String()); err != nil || r.int() == 1 {
			return err
		}
	}
}
