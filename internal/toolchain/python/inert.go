package python

import "github.com/buildgate/buildgate/internal/buildgate"

// IsInert implements [buildgate.Skimmer]. Inspect goes by the files' paths alone.
func (language) IsInert(buildgate.File) bool { return true }
