package cli

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/cli/changes"
	"github.com/buildgate/buildgate/internal/cli/folder"
)

// watcher builds the named paths whenever what would be submitted has changed.
type watcher struct {
	oneBuild
	on    builder
	paths []string
	last  *reading // nil before the first
}

// reading is what was found in the named paths at one time.
type reading struct {
	tree folder.Tree
	err  error
}

func (r reading) same(other reading) bool {
	return reflect.DeepEqual(r.tree, other.tree) && fmt.Sprint(r.err) == fmt.Sprint(other.err)
}

// watch returns only with an error, such as the interrupt. Its sandboxes are its own, whatever GATE_KEEP_WARM says.
func (b oneBuild) watch(ctx context.Context, paths []string) error {
	b, err := b.withBase(ctx, paths)
	if err != nil {
		return err
	}
	return b.gate.with(ctx, b.console, nowAndThen, func(g gate) error {
		w := &watcher{oneBuild: b, on: g, paths: paths}
		for {
			if err := w.round(ctx); err != nil {
				return err
			}
		}
	})
}

// round reads the files, builds them if they have changed, and waits. Each folder is watched before it is read, so a
// change during the reading or the build ends the wait.
func (w *watcher) round(ctx context.Context) error {
	watch, err := changes.New(w.paths)
	if err != nil {
		return err
	}
	defer func() { _ = watch.Close() }()
	options := w.readOptions()
	options.Enter = watch.AddFolder
	tree, err := folder.Read(ctx, w.paths, options)
	now := reading{tree, err}
	if w.last == nil || !now.same(*w.last) {
		if err := w.settle(ctx, w.buildReading(ctx, now)); err != nil {
			return err
		}
		w.last = &now
		w.console.say("watching for changes")
	}
	return watch.Wait(ctx)
}

func (w *watcher) buildReading(ctx context.Context, r reading) error {
	if r.err != nil {
		return usageError{r.err}
	}
	d, err := w.draftOf(r.tree)
	if err != nil {
		return err
	}
	return w.print(w.buildDraft(ctx, w.on, d))
}

// settle returns how a build ended if that ends the watch too. Otherwise it says what there is to say, and returns nil.
func (w *watcher) settle(ctx context.Context, ended error) error {
	_, hasVerdict := errors.AsType[exitCode](ended)
	_, refused := errors.AsType[*api.Refusal](ended)
	_, misused := errors.AsType[usageError](ended)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case w.console.outClosed.Load():
		return errOutputClosed
	case hasVerdict:
		return nil
	case (refused || misused) && w.last != nil: // the command was right once, so the next change may mend this
		w.console.exit(ctx, w.printer.refusal(ended))
		return nil
	}
	return ended
}
