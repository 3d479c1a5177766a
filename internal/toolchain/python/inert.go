package python

import (
	"bytes"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// IsInert implements buildgate.Toolchain. Inspect goes by the other files' paths alone.
func (language) IsInert(f buildgate.File) bool { return !loadsPlugins(f) }

// loadsPlugins reports a module that can name others for pytest to take hooks from.
func loadsPlugins(f buildgate.File) bool {
	return kit.HasExtension(f.Path, basics.Own) && bytes.Contains(f.Content, []byte("pytest_plugins"))
}
