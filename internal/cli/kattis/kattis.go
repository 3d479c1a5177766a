// Package kattis reads a problem package in the Kattis format, legacy or newer, as a submission's tests. It knows nothing of
// flags or gates.
package kattis

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/casefiles"
)

// Problem is a package that was read.
type Problem struct {
	Tests api.Tests
	// Secrets identify the files that a submission must leave out: those of the cases, and the validator's.
	Secrets []fs.FileInfo
}

// reader reads one package. It follows no link out of it.
type reader struct {
	dir     string
	files   fs.FS
	policy  buildgate.Policy
	texts   *casefiles.Texts
	config  config
	secrets []fs.FileInfo
}

// Read refuses a package that it cannot judge as the format says, and names what is in the way.
func Read(ctx context.Context, dir string, policy buildgate.Policy) (Problem, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Problem{}, err
	}
	defer func() { _ = root.Close() }()
	r := &reader{dir: dir, files: root.FS(), policy: policy, texts: casefiles.NewTexts(policy)}
	if err := r.readConfig(); err != nil {
		return Problem{}, err
	}
	data, err := r.readGroup(ctx, "data", settings{})
	if err != nil {
		return Problem{}, err
	}
	cases := data.all()
	if len(cases) == 0 {
		return Problem{}, errors.New("it has no case, which is a pair of files NAME.in and NAME.ans in data/sample or data/secret")
	}
	tests, err := r.limits()
	if err == nil {
		err = r.weigh(data)
	}
	if err == nil {
		err = r.chooseValidator(ctx, &tests, cases)
	}
	for _, c := range cases {
		tests.Cases = append(tests.Cases, c.Case)
	}
	tests.StopOnFailure = !r.config.is("scoring")
	return Problem{Tests: tests, Secrets: r.secrets}, err
}

func (r *reader) has(name string) bool {
	_, err := fs.Stat(r.files, name)
	return err == nil
}

// text reads a file, which no submission may then hold.
func (r *reader) text(name string) (string, error) {
	info, err := fs.Stat(r.files, name)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() { // opening a named pipe would wait for ever
		return "", fmt.Errorf("%s is not a regular file", name)
	}
	file, err := r.files.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	r.secrets = append(r.secrets, info)
	return r.texts.Read(name, file)
}
