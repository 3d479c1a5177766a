package sandbox

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	cerrdefs "github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/build"
)

// sourcesLabel holds the digest of the sources that an image was built from.
const sourcesLabel = "buildgate.sources"

// Image is an image that the engine has.
type Image struct {
	Name, ID string
	// Sources is the digest of the build context that it came from; empty if it is not the gate's.
	Sources string
	// Remedy is the command that makes it again, for messages.
	Remedy      string
	environment []string
}

// NoImageError says that the engine lacks an image.
type NoImageError struct{ Image string }

func (e *NoImageError) Error() string { return fmt.Sprintf("the engine has no image %q", e.Image) }

// StaleImageError says that an image is the gate's, but from other sources than this binary holds.
type StaleImageError struct{ Image Image }

func (e *StaleImageError) Error() string {
	return fmt.Sprintf("the image %q was built by another version of the gate; make it again with `%s`", e.Image.Name, e.Image.Remedy)
}

// Image looks an image up, and never pulls it.
func (e *Engine) Image(ctx context.Context, name string) (Image, error) {
	ctx, cancel := context.WithTimeout(ctx, engineTimeout)
	defer cancel()
	got, err := e.docker.ImageInspect(ctx, name)
	if cerrdefs.IsNotFound(err) {
		return Image{}, &NoImageError{name}
	}
	if err != nil {
		return Image{}, fmt.Errorf("looking up the image %q: %w", name, err)
	}
	image := Image{Name: name, ID: got.ID}
	if got.Config != nil {
		image.Sources, image.environment = got.Config.Labels[sourcesLabel], got.Config.Env
	}
	return image, nil
}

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

// BuildImage builds and tags an image with no network, but for the engine's pulls of base images that it lacks.
func (e *Engine) BuildImage(
	ctx context.Context, name string, from Context, dockerfile string, args map[string]*string, progress io.Writer,
) error {
	response, err := e.docker.ImageBuild(ctx, bytes.NewReader(from.archive), build.ImageBuildOptions{
		Tags: []string{name}, Dockerfile: dockerfile, BuildArgs: args, Labels: map[string]string{sourcesLabel: from.Digest},
		NetworkMode: "none", Remove: true, ForceRemove: true,
	})
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	for messages := json.NewDecoder(response.Body); ; {
		var message struct{ Stream, Status, Progress, Error string }
		switch err := messages.Decode(&message); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case message.Error != "":
			return errors.New(message.Error)
		case message.Status != "" && message.Progress == "":
			message.Stream = message.Status + "\n"
		}
		if _, err := io.WriteString(progress, message.Stream); err != nil {
			return err
		}
	}
}
