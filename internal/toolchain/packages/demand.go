package packages

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/lru"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// Demand is the operator's leave for builds to fetch.
type Demand struct {
	// Sources has the index, with its credentials, and then any other place that holds its files.
	Sources []string
	Allows  func(name string) bool
	// Identity stands for both of those in a digest.
	Identity string
	// Timeout and Bytes bound one fetch. Nothing is fetched into a feed that would pass FeedBytes.
	Timeout          time.Duration
	Bytes, FeedBytes int64
	Log              *slog.Logger
}

// refusal is why some needs cannot be had. It is remembered for refusalLife.
type refusal struct {
	why string
	at  time.Time
}

func (r refusal) Error() string { return r.why }

const refusalLife = time.Minute

// OnDemand lets the feed fetch for builds.
func (f *Feed) OnDemand(demand Demand) { f.Demand, f.refused = &demand, lru.New[refusal](1<<20) }

// supply returns the tree for all that a job cannot do without, or else why there is none.
func (f *Feed) supply(ctx context.Context, job *buildgate.Job, needs Needs, has Selection) (*record, string, error) {
	if i := slices.IndexFunc(has.Missing, func(w Want) bool { return !w.Optional && !f.Demand.Allows(w.Name) }); i >= 0 {
		return nil, notAllowed(has.Missing[i].Name), nil
	}
	// What is not allowed may still come from the image, or from what the operator has added.
	needs.Wants = slices.DeleteFunc(required(needs.Wants), func(w Want) bool { return !f.Demand.Allows(w.Name) })
	if !slices.ContainsFunc(needs.Wants, func(w Want) bool { return slices.Contains(has.Missing, w) || slices.Contains(has.Replaced, w) }) {
		return nil, "", nil
	}
	key := Needs{Wants: append(slices.Clone(needs.Wants), Want{Text: f.Demand.Identity}), Files: needs.Files}.key()
	if known, found := f.refused.Get(key); found && time.Since(known.at) < refusalLife {
		return nil, known.why, nil
	}
	for {
		// The first to ask leads the fetch. If that one is cancelled, another takes over.
		led := false
		fetched := f.fetching.DoChan(key, func() (any, error) {
			led = true
			return f.fetchFor(ctx, job, needs, key)
		})
		select {
		case <-ctx.Done():
			return nil, "", ctx.Err()
		case result := <-fetched:
			if why, isRefused := errors.AsType[refusal](result.Err); isRefused {
				f.refused.Put(key, refusal{why.why, time.Now()}, len(why.why)+len(key))
				return nil, why.why, nil
			}
			if !led && errors.Is(result.Err, context.Canceled) {
				continue
			}
			made, _ := result.Val.(*record)
			return made, "", result.Err
		}
	}
}

func notAllowed(name string) string {
	return fmt.Sprintf("The operator does not allow %s to be fetched.", diagnostics.Clip(name, 200))
}

func (f *Feed) fetchFor(asking context.Context, job *buildgate.Job, needs Needs, key string) (*record, error) {
	if made, found := f.read(askedFolder, key); found {
		return &made, nil
	}
	demand := f.Demand
	room := demand.FeedBytes - sizeOf(f.Dir)
	full := refusal{why: "The feed is full, so nothing more is fetched."}
	if room <= 0 {
		return nil, full
	}
	ctx, cancel := context.WithTimeout(asking, demand.Timeout)
	defer cancel()
	var said head
	order, bounds := Order{Needs: needs, Sources: demand.Sources[:1]}, Bounds{Hosts: demand.Sources, Bytes: demand.Bytes}
	made, err := f.install(ctx, order, bounds, &said, func(holds Contents, size int64) error {
		for _, p := range slices.Concat(holds.Packages, holds.Inner) {
			if !demand.Allows(p.Name) {
				return refusal{why: notAllowed(p.Name) + " A package that is needed depends on it."}
			}
		}
		if size > room {
			return full
		}
		return nil
	})
	if made.key = key; err == nil {
		return &made, f.write(askedFolder, made)
	}
	switch _, isRefused := errors.AsType[refusal](err); {
	case asking.Err() != nil:
		return nil, context.Canceled
	case isRefused:
		return nil, err
	case errors.Is(err, ErrTooLarge):
		return nil, refusal{why: fmt.Sprintf("The packages take more than the %d MiB that one build may fetch.", demand.Bytes>>20)}
	case errors.Is(err, ErrNotFound):
		return nil, refusal{why: "The operator's source lacks a package or a version that is needed."}
	}
	demand.Log.Warn("could not fetch packages", "ecosystem", f.Name, "error", err, "timed_out", ctx.Err() != nil,
		"messages", job.Unvetted(diagnostics.Clip(demand.withoutSecrets(said.String()), 2000)))
	why := "the feed cannot be written to, or the fetch could not be started"
	if ctx.Err() != nil {
		why = fmt.Sprintf("it took longer than GATE_UPSTREAM_TIMEOUT (%v)", demand.Timeout)
	} else if errors.Is(err, ErrFailed) {
		why = err.Error()
	}
	return nil, &buildgate.Fault{Code: api.CodeSourceDown, Message: "The packages could not be fetched from the gate's package source: " + why + "."}
}

// withoutSecrets hides the password of a source, and its URL, which may have a key in it.
func (d *Demand) withoutSecrets(said string) string {
	source, _ := url.Parse(d.Sources[0]) // the settings were checked
	password, _ := source.User.Password()
	for _, secret := range []string{source.User.String(), password, strings.Trim(source.Path, "/")} {
		if secret != "" {
			said = strings.ReplaceAll(said, secret, "***")
		}
	}
	return said
}

func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil // what has gone meanwhile takes no room
	})
	return size
}
