package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// DefaultFeedDir is where the operator's offline packages are: a folder in the user's data directory, or under
// the temporary one for a user with no home.
func DefaultFeedDir() string {
	data := os.Getenv("XDG_DATA_HOME")
	if home, err := os.UserHomeDir(); err == nil {
		data = cmp.Or(data, filepath.Join(home, ".local", "share"))
	}
	if data == "" {
		return filepath.Join(os.TempDir(), fmt.Sprintf("buildgate-feed-%d", os.Geteuid()))
	}
	return filepath.Join(data, "buildgate", "feed")
}

// PrepareFeed makes the feed's folder if need be, readable by the sandbox's user, and returns its real path.
func PrepareFeed(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if _, statErr := os.Stat(dir); err == nil && errors.Is(statErr, fs.ErrNotExist) {
		err = errors.Join(os.MkdirAll(dir, 0o755), os.Chmod(dir, 0o755))
	}
	if err != nil {
		return "", fmt.Errorf("the offline feed: %w; set GATE_FEED_DIR to a folder of your own", err)
	}
	if info, err := os.Stat(dir); err == nil && info.Mode().Perm()&0o005 != 0o005 {
		return "", fmt.Errorf("sandboxes run as another user, and cannot read the offline feed; run `chmod -R a+rX %s`", dir)
	}
	return filepath.EvalSymlinks(dir)
}
