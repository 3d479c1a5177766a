package feed_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/buildgate/buildgate/internal/toolchain/dotnet/feed"
	"github.com/buildgate/buildgate/internal/workspace"
)

func TestAnyUserCanRunAnAddedPackagesTools(t *testing.T) {
	const tool, hash = "acme/1.0.0/tools/linux_x64/protoc", "acme/1.0.0/acme.1.0.0.nupkg.sha512"
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := errors.Join(w.WriteHeader(&tar.Header{Name: tool, Mode: 0o744}), w.WriteHeader(&tar.Header{Name: hash, Mode: 0o644}), w.Close()); err != nil {
		t.Fatal(err)
	}
	for name, wasThere := range map[string]bool{"a new package": false, "one that an older release added": true} {
		dir := t.TempDir()
		errWrite := workspace.WriteTree(dir, func(yield func(string, []byte) bool) { _ = wasThere && yield(tool, nil) && yield(hash, nil) })
		before, errBefore := feed.Scan(dir, feed.Contents{})
		_, errImport := feed.NuGet{}.Import(dir, bytes.NewReader(archive.Bytes()))
		after, errAfter := feed.Scan(dir, before)
		info, errStat := os.Stat(filepath.Join(dir, tool))
		if err := errors.Join(errWrite, errBefore, errImport, errAfter, errStat); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if info.Mode().Perm() != 0o755 || after.OwnDigest == before.OwnDigest {
			t.Errorf("%s: the mode is %v, or verdicts from before are still cached", name, info.Mode())
		}
	}
}
