package lanes

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// plan is what the resident compiler needs of MSBuild. The worker never reads its bytes.
type plan struct {
	key   string
	bytes []byte // none if it was made with the image
}

// plan returns the build's plan, from the image, the cache or a run of MSBuild.
func (b *build) plan(ctx context.Context) (plan, error) {
	if b.hasBakedPlan() {
		return plan{key: b.bakedPlanName(b.asProgram)}, nil
	}

	files, message := b.layout.PlanFiles(b.job.Starts()), b.msbuildMessage()
	message.Op = "plan"
	// With no project reference to resolve, MSBuild needs no real assembly.
	message.SkipCompiler = !message.SeveralProjects
	identity := fmt.Appendf(nil, "%q %q %q %s\n", b.job.Tenant, b.config.Image, b.packagesDigest(), message.encode())
	for _, f := range files {
		identity = fmt.Appendf(identity, "%q %s\n", f.Path, f.Digest)
	}
	key := fmt.Sprintf("%x", sha256.Sum256(identity))

	bytes, err := b.plans.get(ctx, key, func() ([]byte, error) { return b.makePlan(ctx, message, files) })
	if err == nil && len(bytes) == 0 {
		err = &buildgate.HandOver{Reason: forBuildFiles, Detail: "MSBuild has something to say about the build files"}
	}
	return plan{key, bytes}, err
}

// hasBakedPlan reports whether the build is that of the default project as it stands, with only its probe beside it.
func (b *build) hasBakedPlan() bool {
	usual := b.layout.IsDefault() && b.job.Options.Project == buildgate.ProjectOptions{}
	return usual && b.tools.baked && len(b.layout.PlanFiles(b.job.Starts())) == 2
}

func (b *build) bakedPlanName(asProgram bool) string {
	name := "library"
	if asProgram {
		name = "program"
	}
	if b.job.Options.WarningsAsErrors {
		name += "-strict"
	}
	return name
}

// needsFullLane stands in the cache for build files that always need the full lane.
var needsFullLane = []byte{}

// makePlan builds the probes. An outcome that may differ next time is an error, so that it is not cached.
func (b *build) makePlan(ctx context.Context, message toolRequest, files []buildgate.File) ([]byte, error) {
	ran, err := b.askPlanner(ctx, message, files)
	switch {
	case err != nil:
		return nil, err
	case ran.reply.TimedOut:
		b.seen.TimedOut = true
		return nil, errNoted
	case ran.answer == nil || run.Ending(ran.reply).Limit != "":
		return nil, &buildgate.HandOver{Reason: forBuildFiles, Detail: "MSBuild did not finish planning"}
	}
	// The compiler's findings are about the probes and can be ignored. MSBuild's own would also come in a real build,
	// and the fast lane cannot repeat them.
	msbuildSpoke := slices.ContainsFunc(ran.answer.Findings, func(f finding) bool { return !f.Compiler })
	if msbuildSpoke || ran.answer.ExitCode != 0 || ran.answer.PackageCode {
		return needsFullLane, nil
	}
	return ran.answer.body, nil
}

// maxPlannerUses bounds what MSBuild's and NuGet's own caches can gather.
const maxPlannerUses = 500

// askPlanner runs a resident MSBuild. Declarative files run nothing, but a package may have brought targets, so after a
// plan with packages it serves again only if it saw the whole build and found none.
func (b *build) askPlanner(ctx context.Context, message toolRequest, files []buildgate.File) (msbuildRun, error) {
	sandbox, err := b.bench.Take(ctx, toolchain.Need{Pool: planners, Limits: b.config.Defaults})
	if err != nil {
		return msbuildRun{}, err
	}
	ran, err := b.msbuild(ctx, sandbox, message, files, nil)
	got := ran.answer
	harmless := err == nil && got != nil && got.isSound() && !got.PackageCode && (got.ExitCode == 0 || !b.layout.HasPackages())
	sandbox.Release(harmless && sandbox.Uses() < maxPlannerUses && b.isLean(got) && sandbox.Fill(nil) == nil)
	return ran, err
}
