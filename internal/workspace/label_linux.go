package workspace

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"
)

// LabelForContainers gives a tree the SELinux label that containers may read, as Docker's mount option "z" does. That
// option cannot be had together with a bind that leaves out submounts. Files that are added later inherit the label.
func LabelForContainers(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type()&fs.ModeSymlink == 0 {
			err = syscall.Setxattr(path, "security.selinux", []byte("system_u:object_r:container_file_t:s0"), 0)
		}
		if err != nil {
			return fmt.Errorf("labelling %s for SELinux: %w; run `chcon -R -t container_file_t` on it", path, err)
		}
		return nil
	})
}
