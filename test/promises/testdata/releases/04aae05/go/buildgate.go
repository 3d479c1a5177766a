package buildgate

import "embed"

var ImageSources embed.FS
