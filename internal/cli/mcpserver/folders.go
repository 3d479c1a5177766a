package mcpserver

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/folder"
)

// Folders reads the host's folders for a call. Its zero value reads none.
type Folders struct {
	roots  []string // absolute, with no links in them
	policy buildgate.Policy
}

// AllowFolders lets calls name the folders below these roots, each of which must exist.
func AllowFolders(roots []string, policy buildgate.Policy) (Folders, error) {
	allowed := Folders{policy: policy}
	for _, root := range roots {
		if strings.TrimSpace(root) == "" { // which would mean the working directory
			continue
		}
		resolved, err := resolveFolder(root)
		if err != nil {
			return Folders{}, fmt.Errorf("the root %q cannot be used: %w", root, err)
		}
		allowed.roots = append(allowed.roots, resolved)
	}
	return allowed, nil
}

func resolveFolder(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(absolute); err == nil && !info.IsDir() {
		return "", errors.New("it is not a folder")
	}
	return filepath.EvalSymlinks(absolute)
}

// describe ends a tool's description.
func (f Folders) describe() string {
	if len(f.roots) == 0 {
		return ""
	}
	return " In place of files, name a folder below " + strings.Join(f.roots, " or ") + "."
}

// read returns a folder's files. A relative path starts at the first root. Its error is a refusal, which is the same
// for a path outside the roots whether that exists or not.
func (f Folders) read(ctx context.Context, name string, options folder.Options) (folder.Tree, error) {
	if len(f.roots) == 0 {
		return folder.Tree{}, api.Refuse(api.ReasonDisabled, "folder", "the host allows no folders (see --mcp-roots); send files instead")
	}
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(f.roots[0], path)
	}
	resolved, err := resolveFolder(path)
	for _, root := range f.roots {
		below, relErr := filepath.Rel(root, resolved)
		if err != nil || relErr != nil || !filepath.IsLocal(below) {
			continue
		}
		options.Policy = f.policy
		tree, err := folder.ReadBelow(ctx, root, below, options)
		if _, isRefusal := errors.AsType[*api.Refusal](err); err != nil && !isRefusal {
			err = api.Refuse(api.ReasonInvalidPath, "folder", "%v", err)
		}
		return tree, err
	}
	return folder.Tree{}, api.Refuse(api.ReasonDenied, "folder", "%q is not a folder below %s", name, strings.Join(f.roots, " or "))
}
