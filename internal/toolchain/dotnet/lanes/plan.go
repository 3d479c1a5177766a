package lanes

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/buildgate/buildgate/internal/buildgate"
)

// plan is what the resident compiler needs of MSBuild. The worker never reads its bytes.
type plan struct {
	key   string
	bytes []byte // none if it was made with the image
}

// plan returns the build's plan, from the image, the cache or a run of MSBuild. If it returns neither a plan nor an
// error, the time ran out, and that was noted.
func (b *build) plan(ctx context.Context) (*plan, error) {
	files := b.layout.PlanFiles(b.job.Run != nil)
	if b.layout.IsDefault() && b.config.Tools.Baked && len(files) == 2 { // the project and its probe
		name := map[bool]string{false: "library", true: "program"}[b.asProgram]
		if b.job.Options.WarningsAsErrors {
			name += "-strict"
		}
		return &plan{key: name}, nil
	}

	message := b.msbuildMessage()
	// With no project reference to resolve, MSBuild needs no real assembly.
	message.SkipCompiler = !message.SeveralProjects
	identity := fmt.Appendf(nil, "%q %q %s\n", b.job.Tenant, b.config.Toolchain().Digest, message.encode())
	for _, f := range files {
		identity = fmt.Appendf(identity, "%q %s\n", f.Path, f.Digest)
	}
	key := fmt.Sprintf("%x", sha256.Sum256(identity))

	bytes, known, err := b.plans.get(ctx, key, func() ([]byte, bool, error) { return b.makePlan(ctx, message, files) })
	switch {
	case err != nil || b.seen.TimedOut:
		return nil, err
	case !known || len(bytes) == 0:
		return nil, fmt.Errorf("%w: MSBuild has something to say about the build files", buildgate.ErrHandOver)
	}
	return &plan{key, bytes}, nil
}

// makePlan builds the probes. No bytes mean that these build files always need the full lane; an outcome that is not
// known may differ next time.
func (b *build) makePlan(ctx context.Context, message toolRequest, files []buildgate.File) (bytes []byte, known bool, err error) {
	ran, err := b.msbuild(ctx, message, files, nil)
	if err != nil {
		return nil, false, err
	}
	if b.seen.TimedOut = ran.reply.TimedOut; ran.answer == nil || ending(ran.reply).Limit != "" {
		return nil, false, nil
	}
	for _, f := range ran.answer.Findings {
		// What the compiler says of the probes, it will not say of the sources; what MSBuild says, it would.
		if !f.Compiler {
			return nil, true, nil
		}
	}
	if ran.answer.ExitCode != 0 || ran.answer.PackageCode {
		return nil, true, nil
	}
	return ran.answer.body, true, nil
}
