package promises

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

var recordFlag = flag.Bool("record", false, "add the checkout, as built into bin/, to "+releasesDir)

func TestRecordAddsARelease(t *testing.T) {
	if !*recordFlag {
		t.Skip("only with -record")
	}
	binaries := filepath.Join(gatetest.Root(t), "bin")
	version := strings.TrimPrefix(run(t, binaries, "./gate", "--version"), "gate ")
	r := release(filepath.Join(releasesDir, version))
	check(t, os.Mkdir(string(r), 0o755)) // a recording is never replaced
	t.Cleanup(func() {
		if t.Failed() {
			check(t, os.RemoveAll(string(r)))
		}
	})
	r.write(t, flagsFile, describeFlags(t))
	recordNames(t, r)
	recordService(t, r, binaries)
	wantNothingOfThisMachine(t, r)
}

// wantNothingOfThisMachine also refuses any URL but the receiver's, such as a package feed's in a build's output.
func wantNothingOfThisMachine(t *testing.T, r release) {
	host, err := os.Hostname()
	check(t, err)
	home, err := os.UserHomeDir()
	check(t, err)
	folders := regexp.QuoteMeta(gatetest.Root(t)) + "|" + regexp.QuoteMeta(home+"/") + "|gatetest-"
	trace := regexp.MustCompile(`\b` + regexp.QuoteMeta(host) + `\b|https?://[\w.]+|` + folders)
	check(t, fs.WalkDir(os.DirFS(string(r)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		found := trace.FindString(strings.ReplaceAll(string(r.read(t, name)), recordedReceiver, ""))
		if found != "" {
			t.Errorf("%s holds %q", name, found)
		}
		return nil
	}))
}
