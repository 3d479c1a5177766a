package executor

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/buildgate/lru"
	"github.com/buildgate/buildgate/internal/toolchain"
)

const (
	keptCompilationBytes = 64 << 20
	// compilationOverhead is about what one holds besides its files and texts.
	compilationOverhead = 8 << 10
)

// compilations keeps programs, so that the same code is compiled once however many inputs it is sent with.
type compilations struct {
	kept *lru.Cache[compilation]
	// underWay has, by key, a channel that is closed when that compilation ends.
	underWay sync.Map
}

// compilation is never changed once it is kept.
type compilation struct {
	toolchain.Built
	image     string
	isolation *api.Isolation
}

// compile has the driver compile the bench's job, unless that has been done or is being done for another.
func (c *compilations) compile(ctx context.Context, b *bench) (toolchain.Built, error) {
	if !b.job.Starts() || b.job.RunsSuite() || !b.job.Options.Cache || b.job.BuildLogic != api.LogicGate {
		return b.driver.Compile(ctx, b)
	}
	key := compilationKey(b.job, b.describe().Digest)
	b.programKey = key
	release, err := c.takeTurn(ctx, key)
	if err != nil {
		return toolchain.Built{}, err
	}
	defer release()
	if earlier, found := c.kept.Get(key); found {
		b.seen.Image, b.seen.Isolation, b.seen.CompiledEarlier = earlier.image, cloneIsolation(earlier.isolation), true
		b.reused = earlier.isolation != nil && earlier.isolation.Reused
		return earlier.Built, nil
	}
	built, err := b.driver.Compile(ctx, b)
	if cause := judge.BuildFailure(b.job, built.Compilation); err == nil && !built.Crashed && (cause == "" || cause == api.CauseCode) {
		c.kept.Put(key, compilation{built, b.seen.Image, cloneIsolation(b.seen.Isolation)}, sizeOf(b.job, built))
	}
	return built, err
}

// takeTurn waits for the job that is compiling under the key, if there is one. It waits only once, so that the jobs
// behind a compilation which cannot be kept do not hold their slots to repeat it one by one.
func (c *compilations) takeTurn(ctx context.Context, key string) (release func(), err error) {
	mine := make(chan struct{})
	theirs, taken := c.underWay.LoadOrStore(key, mine)
	if !taken {
		return func() {
			c.underWay.Delete(key)
			close(mine)
		}, nil
	}
	select {
	case <-theirs.(chan struct{}):
		return func() {}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// compilationKey covers all of a job but its ids and what the executor gives the program: input, arguments and time.
func compilationKey(job *buildgate.Job, toolchainDigest string) string {
	same := *job
	same.Ref, same.Labels, same.Webhook, same.Foreign, same.Run, same.Tests = "", nil, "", nil, nil, nil
	if job.Foreign != nil {
		same.Foreign = &buildgate.Foreign{Flags: job.Foreign.Flags}
	}
	call := cmp.Or(job.Tests, &buildgate.Tests{}).Call
	text, _ := json.Marshal([]any{toolchainDigest, same, job.Launch(), job.Run != nil, job.Tests.OnlyExit(), call}) // a job is stored as JSON
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// sizeOf counts the job too, which the functions that read its results refer to.
func sizeOf(job *buildgate.Job, built toolchain.Built) int {
	size := compilationOverhead + len(built.Output)
	for _, blob := range job.Blobs() {
		size += len(blob.Content)
	}
	if job.Run != nil {
		size += len(job.Run.Stdin)
	}
	for _, d := range built.Diagnostics {
		size += len(d.Message) + len(d.Hint) + 256
	}
	if built.Program != nil {
		for _, f := range built.Program.Files {
			size += len(f.Content)
		}
	}
	return size
}

func cloneIsolation(isolation *api.Isolation) *api.Isolation {
	if isolation == nil {
		return nil
	}
	clone := *isolation
	clone.Checks = slices.Clone(clone.Checks)
	return &clone
}
