// Package buildgate carries the sources of the sandbox image, so that `gate image build` needs no checkout. It stands at
// the module's root only because embedding cannot reach up. Callers want the packages api and client.
package buildgate

import "embed"

// ImageSources is the image's build context.
//
//go:embed images/dotnet-build
var ImageSources embed.FS
