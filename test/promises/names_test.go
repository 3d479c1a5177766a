package promises

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

const (
	module   = "github.com/buildgate/buildgate"
	namesDir = "go"
)

func TestThePublicPackagesKeepEveryReleasedName(t *testing.T) {
	gatetest.SkipShort(t) // apidiff may have to be fetched
	apidiff := tool(t, "apidiff")
	eachRelease(t, func(t *testing.T, r release) {
		for _, pkg := range strings.Fields(run(t, r.path(namesDir), "go", "list", "./...")) {
			// Export data is tied to a version of Go, so it is made afresh from the recorded declarations.
			released := filepath.Join(t.TempDir(), "released")
			run(t, r.path(namesDir), apidiff, "-w", released, pkg)
			changes := run(t, gatetest.Root(t), apidiff, "-incompatible", released, pkg)
			if changes != "" {
				t.Errorf("%s:\n%s", pkg, changes)
			}
		}
	})
}
