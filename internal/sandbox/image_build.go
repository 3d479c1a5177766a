package sandbox

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// Context is what an image is built from.
type Context struct {
	Digest  string
	archive []byte
}

// NewContext packs the files in those folders, less Go's tests. The same files always give the same digest.
func NewContext(files fs.FS, folders ...string) (Context, error) {
	var archive bytes.Buffer
	w, digest := tar.NewWriter(&archive), sha256.New()
	pack := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasSuffix(name, "_test.go") {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		digest.Write(fmt.Appendf(nil, "%q %x\n", name, sha256.Sum256(content)))
		if err := w.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}); err != nil {
			return err
		}
		_, err = w.Write(content)
		return err
	}
	var err error
	for _, folder := range folders {
		err = errors.Join(err, fs.WalkDir(files, folder, pack))
	}
	err = errors.Join(err, w.Close())
	return Context{Digest: fmt.Sprintf("%x", digest.Sum(nil)), archive: archive.Bytes()}, err
}

// Recipe says how an image is built.
type Recipe struct {
	Name, Dockerfile string
	From             Context
	// Bases has the names of the images that it builds on, by the Dockerfile's arguments.
	Bases map[string]string
	// Network is for a base that installs packages. No sandbox's own image is built with it.
	Network bool
}

// BuildImage builds and tags an image, after it has pulled the base images that the engine lacks.
func (e *Engine) BuildImage(ctx context.Context, recipe Recipe, progress io.Writer) error {
	from, bases, networkMode := recipe.From, recipe.Bases, "none"
	if recipe.Network {
		networkMode = "" // the engine's default
	}
	contents, arguments := []byte(from.Digest), map[string]*string{}
	for _, argument := range slices.Sorted(maps.Keys(bases)) {
		base, err := e.haveImage(ctx, bases[argument], progress)
		if err != nil {
			return err
		}
		// A layer's digest is that of its files, in every image store.
		contents, arguments[argument] = fmt.Appendf(contents, "\n%s %q", argument, base.layers), &base.Name
	}
	messages, err := e.docker.build(ctx, imageRecipe{
		name: recipe.Name, dockerfile: recipe.Dockerfile, networkMode: networkMode,
		archive: bytes.NewReader(from.archive), arguments: arguments,
		labels: map[string]string{sourcesLabel: from.Digest, contentsLabel: fmt.Sprintf("%x", sha256.Sum256(contents))},
	})
	if err != nil {
		return err
	}
	return follow(messages, progress)
}

// haveImage pulls an image, as the user, unless the engine has it.
func (e *Engine) haveImage(ctx context.Context, name string, progress io.Writer) (Image, error) {
	image, err := e.Image(ctx, name)
	if _, missing := errors.AsType[*NoImageError](err); !missing {
		return image, err
	}
	as, err := loginFor(name)
	if err != nil { // a public image needs none
		_, _ = fmt.Fprintf(progress, "pulling %s without credentials: %v\n", name, err)
	}
	messages, err := e.docker.pull(ctx, name, as)
	if err == nil {
		err = follow(messages, progress)
	}
	if err != nil {
		return Image{}, fmt.Errorf("pulling %s: %w", name, err)
	}
	return e.Image(ctx, name)
}

// progressMessage is one message of a build or a pull. Docker 29 gives an error only as ErrorDetail.
type progressMessage struct {
	Stream, Status, Error string
	ErrorDetail           *struct{ Message string }
	ProgressDetail        struct{ Current int64 }
}

// follow prints the messages, but for progress bars, and returns the error among them.
func follow(messages io.ReadCloser, progress io.Writer) error {
	defer func() { _ = messages.Close() }()
	for decoder := json.NewDecoder(messages); ; {
		var message progressMessage
		switch err := decoder.Decode(&message); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case message.ErrorDetail != nil:
			return errors.New(cmp.Or(message.ErrorDetail.Message, message.Error, "the engine gave no reason"))
		case message.Error != "":
			return errors.New(message.Error)
		case message.Status != "" && message.ProgressDetail.Current == 0:
			message.Stream = message.Status + "\n"
		}
		if _, err := io.WriteString(progress, message.Stream); err != nil {
			return err
		}
	}
}
