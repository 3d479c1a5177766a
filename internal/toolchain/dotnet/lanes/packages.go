package lanes

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/feed"
)

// feedDigest lets the upstream source stand for what was fetched from it, since a published version never changes. So a
// fetch empties no cache, and workers that have fetched different packages still share their verdicts.
func (d *driver) feedDigest(found *feed.Contents) string {
	if d.supplier == nil {
		return found.Digest
	}
	source := d.config.Upstream
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", found.OwnDigest, source.URL, source.Allowed())))
}

// packagesDigest covers the packages that could be part of this build's plan.
func (b *build) packagesDigest() string {
	if !b.layout.HasPackages() {
		return ""
	}
	return b.Contents().Digest + b.supply.Digest
}

// testPackages are those from which a supplied test project takes the newest. No build's fetch may change that choice.
func (d *driver) testPackages() []api.Package {
	if d.supplier == nil {
		return d.feed.Load().Packages
	}
	return dotnet.WithTestingPackages(d.feed.Load().Own, d.config.Upstream.Allows)
}

// fetchPackages puts what the projects need into the feed, before any sandbox sees the submission.
func (b *build) fetchPackages(ctx context.Context) (err error) {
	if b.supplier == nil || b.layout.IsDefault() && !b.job.RunsSuite() {
		return nil
	}
	b.supply, err = b.supplier.Supply(ctx, b.layout.Wanted())
	if b.supply.Grew {
		b.Refresh()
	}
	return err
}
