package golang

import "github.com/buildgate/buildgate/internal/buildgate"

// IsInert implements [buildgate.Skimmer]. Inspect goes by the files' paths alone.
func (Toolchain) IsInert(buildgate.File) bool { return true }
