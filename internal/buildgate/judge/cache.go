package judge

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// DigestFor returns the digest of as much of the job's toolchains as its verdict depends on. It is empty unless each of
// them is among those served just once.
func DigestFor(job *buildgate.Job, served []api.Toolchain) (digest string) {
	for _, part := range append([]buildgate.Part{{Toolchain: job.Toolchain, NoPackages: job.NoPackages}}, job.CheckedParts()...) {
		switch named := slices.DeleteFunc(slices.Clone(served), func(t api.Toolchain) bool { return t.Name != part.Toolchain }); {
		case len(named) != 1:
			return ""
		case part.NoPackages && named[0].BareDigest != "":
			digest += named[0].BareDigest
		default:
			digest += named[0].Digest
		}
	}
	return digest
}

// CacheKey covers all that a job's verdict depends on, given the digest of the toolchain that builds it. It is empty
// for a job whose verdict is never kept: one that runs its own logic, a program or tests. Look a key up only if
// job.Options.Cache is set.
func CacheKey(job *buildgate.Job, toolchainDigest string) string {
	if job.Starts() || job.BuildLogic != api.LogicGate || toolchainDigest == "" {
		return ""
	}
	options := job.Options
	options.Cache = true
	key := fmt.Appendf(nil, "%q %q %q %q %#v %#v %d %d %q %q\n",
		job.Tenant, job.Toolchain, toolchainDigest, job.Entry, options, job.Limits, job.MaxDiagnostics, job.MaxOutput, job.Depth, job.OtherSources)
	for _, part := range job.Parts {
		key = fmt.Appendf(key, "%q %q %q\n", part.Toolchain, part.Depth, part.Skipped)
	}
	for _, f := range job.Files {
		key = fmt.Appendf(key, "%q %s %t %t\n", f.Path, f.Digest, f.Hidden, job.Guards(f.Path))
	}
	for _, warning := range idleGlobs(job) {
		key = fmt.Appendf(key, "%q\n", warning.Message)
	}
	sum := sha256.Sum256(key)
	return hex.EncodeToString(sum[:])
}

// Cacheable reports whether a result follows from the sources alone, and not from a limit, a crash, a fault or
// something that the gate lacks.
func Cacheable(result api.Result) bool {
	if result.Status != api.StatusPassed && result.Status != api.StatusFailed {
		return false
	}
	crashed := slices.ContainsFunc(result.Diagnostics, func(d api.Diagnostic) bool { return d.Code == api.CodeUnexplained })
	// What is unavailable may be added to the feed sooner than every process hears of the feed's new digest.
	return result.Cause != api.CauseLimit && result.Cause != api.CauseUnavailable && result.Run == nil && result.Tests == nil && !crashed
}
