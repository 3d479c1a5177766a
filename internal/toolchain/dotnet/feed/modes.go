package feed

import (
	"io/fs"
	"os"
	"path"
	"strings"
)

// fileMode lets anyone run any file of a package. A .nupkg does not say which files are programs, so NuGet makes them
// all executable, though only for their owner (0766 less the umask). Sandboxes run as another user.
const fileMode = 0o755

const hashSuffix = ".nupkg.sha512"

// OpenUp lets sandboxes read and run all that is in a package's folder. It does nothing if that was done before.
func OpenUp(folder string) error {
	dir, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer func() { _ = dir.Close() }()
	hashes, _ := fs.Glob(dir.FS(), "*"+hashSuffix) // the pattern is valid
	if len(hashes) > 0 && isOpen(dir.FS(), hashes[0]) {
		return nil
	}
	err = fs.WalkDir(dir.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		isHash := path.Dir(name) == "." && strings.HasSuffix(name, hashSuffix)
		if err != nil || isHash || !entry.IsDir() && !entry.Type().IsRegular() {
			return err
		}
		return dir.Chmod(name, fileMode)
	})
	// The hash's mode stands for the whole package's, so it changes last.
	for _, name := range hashes {
		if err == nil {
			err = dir.Chmod(name, fileMode)
		}
	}
	return err
}

// isOpen reports whether [OpenUp] has finished with the package that has this hash file.
func isOpen(root fs.FS, hash string) bool {
	info, err := fs.Stat(root, hash)
	return err == nil && info.Mode().Perm()&fileMode == fileMode
}
