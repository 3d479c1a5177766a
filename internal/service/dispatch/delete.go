package dispatch

import (
	"context"
	"errors"

	"github.com/buildgate/buildgate/internal/service/store"
)

// Delete cancels a build if need be, and erases it.
func (d *Dispatcher) Delete(ctx context.Context, ref store.Ref) error {
	if err := d.Cancel(ctx, ref); err != nil {
		return err
	}
	if err := d.Store.Delete(ctx, ref); err != nil {
		return err
	}
	d.About(ref).Info("build deleted")
	return nil
}

// DeleteBatch cancels a batch if need be, and erases it. If ctx ends first, the sweeper does the rest.
func (d *Dispatcher) DeleteBatch(ctx context.Context, ref store.Ref) error {
	open, err := d.Store.DeleteBatch(ctx, ref)
	if open {
		if err := d.CancelBatch(ctx, ref); err != nil {
			return err
		}
		if _, err = d.Store.DeleteBatch(ctx, ref); errors.Is(err, store.ErrNotFound) { // the sweeper was quicker
			err = nil
		}
	}
	if err == nil {
		d.Log.Info("batch deleted", "batch", ref.ID, "tenant", ref.Tenant)
	}
	return err
}
