// Package upstream fetches the packages that a build needs, and that the feed lacks, from the operator's NuGet source.
// It works in the gate's own process, and runs nothing: NuGet still restores offline, and has the last word.
package upstream

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
)

// Supplier fills one feed from one source. It is safe for concurrent use.
type Supplier struct {
	settings toolchain.Upstream
	dir      string
	log      *slog.Logger
	source   *source
	// refused holds what could not be had, so that the next build does not download it again to find that out.
	refused *recent[refusal]
	// turns let one build at a time fetch a package, and the others find it in the feed. Its name picks one.
	turns [64]chan struct{}
}

// New returns a supplier for the feed in dir. The settings must have passed their check.
func New(settings toolchain.Upstream, dir string, log *slog.Logger) *Supplier {
	s := &Supplier{settings: settings, dir: dir, log: log, source: newSource(settings), refused: newRecent[refusal]()}
	for i := range s.turns {
		s.turns[i] = make(chan struct{}, 1)
	}
	return s
}

// Supply is what came of one build's wants.
type Supply struct {
	// Unfetched says why a package is not in the feed, by its name in lower case.
	Unfetched map[string]string
	// Grew says that the feed has gained a package.
	Grew bool
	// Digest covers the versions that the feed has of every package that the build may use.
	Digest string
}

// refusal says why a package cannot be had. It is nobody's fault, and the build finds the package missing.
type refusal string

func (r refusal) Error() string { return string(r) }

// Supply fetches each wanted package that is missing, with all that it depends on or not at all. It asks the source
// nothing if the feed has them all. Its error is a [*buildgate.Fault], or the end of ctx.
func (s *Supplier) Supply(ctx context.Context, wanted dotnet.Wanted) (Supply, error) {
	limited, cancel := context.WithTimeout(ctx, s.settings.Timeout)
	defer cancel()
	o := &order{Supplier: s, wanted: wanted, room: s.settings.MaxMB << 20, met: map[string]bool{}, settled: map[release]bool{}}
	o.setting = sync.OnceValue(func() [sha256.Size]byte { return sha256.Sum256(fmt.Append(nil, wanted.Frameworks, wanted.Pinned)) })
	supply := Supply{Unfetched: map[string]string{}}
	for _, want := range wanted.Packages {
		err := o.fill(limited, want)
		supply.Grew = o.grew
		if why, isRefusal := errors.AsType[refusal](err); isRefusal {
			supply.Unfetched[strings.ToLower(want.Name)] = string(why)
		} else if ctx.Err() != nil {
			return supply, ctx.Err()
		} else if err != nil {
			return supply, s.fault(want, errors.Join(limited.Err(), err))
		}
	}
	digest := sha256.New()
	for _, id := range slices.Sorted(maps.Keys(o.met)) {
		digest.Write(fmt.Appendln(nil, id, installed(s.dir, id)))
	}
	supply.Digest = fmt.Sprintf("%x", digest.Sum(nil))
	return supply, nil
}

// fault logs the whole error. Its addresses and paths are not for tenants.
func (s *Supplier) fault(want dotnet.Want, err error) error {
	s.log.Warn("could not fetch a package", "package", want.Name, "error", err)
	why := "the feed cannot be written to, or read; see GATE_FEED_DIR"
	if errors.Is(err, context.DeadlineExceeded) {
		why = fmt.Sprintf("it took longer than GATE_UPSTREAM_TIMEOUT (%v)", s.settings.Timeout)
	} else if said, known := errors.AsType[trouble](err); known {
		why = string(said)
	}
	return &buildgate.Fault{Code: api.CodeSourceDown, Message: fmt.Sprintf("%.100s could not be fetched from the gate's package source: %s.", want.Name, why)}
}

// takeTurn waits until no other build is fetching this package, and returns what ends the turn.
func (s *Supplier) takeTurn(ctx context.Context, id string) (end func(), err error) {
	turn := s.turns[crc32.ChecksumIEEE([]byte(id))%uint32(len(s.turns))]
	select {
	case turn <- struct{}{}:
		return func() { <-turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
