package cli

import (
	"os"
	"path/filepath"

	"github.com/buildgate/buildgate/api"
)

// saveFetched writes the files that a program left. The program chose their names, so none may lead out of dir.
func saveFetched(dir string, run *api.RunResult) error {
	if dir == "" || run == nil || run.Files == nil {
		return nil
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, file := range *run.Files {
		content, err := file.Bytes()
		if err != nil {
			return err
		}
		if err := root.MkdirAll(filepath.Dir(file.Path), 0o777); err != nil {
			return err
		}
		if err := root.WriteFile(file.Path, content, 0o666); err != nil {
			return err
		}
	}
	return nil
}
