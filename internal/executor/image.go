package executor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	sources "github.com/buildgate/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox"
)

const dockerfile = "images/dotnet-build/Dockerfile"

var imageContext = sync.OnceValues(func() (sandbox.Context, error) { return sandbox.NewContext(sources.ImageSources) })

// ErrStaleImage marks an image that is the gate's, but was built from other sources than this binary holds.
var ErrStaleImage = errors.New("was built by another version of the gate; make it again with `gate image build`")

// CheckImage reports an image that does not match this binary.
func CheckImage(image sandbox.Image) error {
	own, err := imageContext()
	switch {
	case err != nil:
		return err
	case image.Sources == "":
		return fmt.Errorf("the image %q is not the gate's; make it with `gate image build`", image.Name)
	case image.Sources != own.Digest:
		return fmt.Errorf("the image %q %w", image.Name, ErrStaleImage)
	}
	return nil
}

// BaseImages are what the image is built on. An empty one is the official image that the Dockerfile pins.
type BaseImages struct{ SDK, Go, Net8, Net9 string }

// BuildImage builds the sandbox's image from the sources in this binary, and returns its id.
func BuildImage(ctx context.Context, name string, bases BaseImages, progress io.Writer) (string, error) {
	engine, err := sandbox.Connect(ctx)
	if err != nil {
		return "", err
	}
	defer func() { _ = engine.Close() }()
	from, err := imageContext()
	if err != nil {
		return "", err
	}
	args := map[string]*string{}
	for arg, image := range map[string]string{"BASE_IMAGE": bases.SDK, "GO_IMAGE": bases.Go, "NET8_IMAGE": bases.Net8, "NET9_IMAGE": bases.Net9} {
		if image != "" {
			args[arg] = &image
		}
	}
	if err := engine.BuildImage(ctx, name, from, dockerfile, args, progress); err != nil {
		return "", fmt.Errorf("building %s: %w\nIf a base image cannot be pulled, name local ones in GATE_BASE_IMAGE, GATE_GO_IMAGE, GATE_NET8_IMAGE and GATE_NET9_IMAGE", name, err)
	}
	image, err := engine.Image(ctx, name)
	return image.ID, err
}
