package folder

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// trackedAround returns the real paths of the files that Git tracks in the repository which holds a folder, and of the
// folders that they are in. Git itself is not started, since a repository's settings can have it run anything. With an
// index that cannot be read, there are none.
func trackedAround(folder string) map[string]bool {
	top := folder
	for !exists(filepath.Join(top, ".git")) && top != filepath.Dir(top) {
		top = filepath.Dir(top)
	}
	name := filepath.Join(gitFolder(top), "index")
	if !isRegular(name) {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	var listed index.Index
	_ = index.NewDecoder(file).Decode(&listed) // the entries come before the extensions, which it may not know
	tracked := map[string]bool{top: true}
	for _, entry := range listed.Entries {
		for path := filepath.Join(top, filepath.FromSlash(entry.Name)); !tracked[path]; path = filepath.Dir(path) {
			tracked[path] = true
		}
	}
	return tracked
}

// gitFolder follows the file that a worktree or a submodule has in the place of .git.
func gitFolder(top string) string {
	folder := filepath.Join(top, ".git")
	if !isRegular(folder) {
		return folder
	}
	content, _ := os.ReadFile(folder) // then it names no folder
	if folder = strings.TrimSpace(strings.TrimPrefix(string(content), "gitdir:")); filepath.IsAbs(folder) {
		return folder
	}
	return filepath.Join(top, folder)
}
