package sandbox

import (
	"cmp"
	"context"
	"fmt"
)

// An image's labels hold the digest of the sources that it was built from, and that of those with its base images.
const (
	sourcesLabel  = "buildgate.sources"
	contentsLabel = "buildgate.contents"
)

// Image is an image that the engine has.
type Image struct {
	Name, ID string
	// Sources is the digest of the build context that it came from; empty if it is not the gate's.
	Sources string
	// Contents tells what the image holds. Unlike ID, it is the same wherever the same sources were built on the same bases.
	Contents string
	// Remedy is the command that makes it again, for messages.
	Remedy              string
	environment, layers []string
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
	image, err := e.docker.image(ctx, name)
	if isNotFound(err) {
		return Image{}, &NoImageError{name}
	}
	if err != nil {
		return Image{}, fmt.Errorf("looking up the image %q: %w", name, err)
	}
	image.Contents = cmp.Or(image.Contents, image.ID)
	return image, nil
}
