// Package buildgate carries the sources of the sandbox image, so that `gate image build` needs no checkout. It stands at
// the module's root only because embedding cannot reach up. Callers want the packages api and client.
package buildgate

import "embed"

// ImageSources is the image's build context, with gate-init's tests still in it.
//
//go:embed images cmd/gate-init internal/sandbox/guest
var ImageSources embed.FS
