package buildgate

import (
	"context"

	"github.com/buildgate/buildgate/api"
)

type progressKey struct{}

// WatchProgress returns a context in which a [Builder] tells watch how far it is. watch must not block.
func WatchProgress(ctx context.Context, watch func(api.Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, watch)
}

// ProgressWatcher returns the function that [WatchProgress] was given, or nil.
func ProgressWatcher(ctx context.Context) func(api.Progress) {
	watch, _ := ctx.Value(progressKey{}).(func(api.Progress))
	return watch
}

// TellProgress calls it, if there is one.
func TellProgress(ctx context.Context, progress api.Progress) {
	if watch := ProgressWatcher(ctx); watch != nil {
		watch(progress)
	}
}
