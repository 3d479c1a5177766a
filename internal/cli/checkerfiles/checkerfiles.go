// Package checkerfiles reads the sources of a checker from the host.
package checkerfiles

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/cli/folder"
)

var included = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*["<]([\w.+-]+)[">]`)

// Read returns the files of a folder, or one file with the headers beside it that it includes. It also identifies them, so
// that a submission can leave them out.
func Read(ctx context.Context, path string, policy buildgate.Policy) (files []api.File, identities []fs.FileInfo, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	var tree folder.Tree
	for paths, read := []string{filepath.Clean(path)}, 0; read < len(paths); {
		tree, err = folder.Read(ctx, paths, folder.Options{Policy: policy, Runs: true})
		if err != nil {
			return nil, nil, err
		}
		if read = len(paths); !info.IsDir() {
			paths = withHeaders(paths, tree.Files)
		}
	}
	for _, file := range tree.Files {
		if info, err := os.Stat(filepath.Join(tree.Root, file.Path)); err == nil {
			identities = append(identities, info)
		}
	}
	return tree.Files, identities, nil
}

// withHeaders adds the regular files beside the first path that any of the files includes.
func withHeaders(paths []string, files []api.File) []string {
	for _, file := range files {
		content, _ := file.Bytes() // it was just read
		for _, match := range included.FindAllStringSubmatch(text.String(content), -1) {
			header := filepath.Join(filepath.Dir(paths[0]), match[1])
			if info, err := os.Lstat(header); err == nil && info.Mode().IsRegular() && filepath.Ext(header) != "" && !slices.Contains(paths, header) {
				paths = append(paths, header)
			}
		}
	}
	return paths
}
