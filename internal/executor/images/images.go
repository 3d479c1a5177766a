// Package images finds and builds the sandboxes' images.
package images

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	sources "github.com/buildgate/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/settings"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// imageContext holds a language's own folder and the guest's sources.
func imageContext(language toolchain.Language) (sandbox.Context, error) {
	return sandbox.NewContext(sources.ImageSources, "images/"+language.Image.Folder, "cmd/gate-init", "internal/sandbox/guest")
}

// buildCommand is the command that makes a language's image.
func buildCommand(language toolchain.Language) string {
	if language.Name() == buildgate.DefaultToolchain {
		return "gate image build"
	}
	return "gate image build " + language.Name()
}

// Find looks a language's image up. With a [*sandbox.StaleImageError], it still returns the image.
func Find(ctx context.Context, engine *sandbox.Engine, s *setup.Settings, language toolchain.Language) (sandbox.Image, error) {
	image, err := engine.Image(ctx, s.Image(language))
	image.Remedy = buildCommand(language)
	if _, missing := errors.AsType[*sandbox.NoImageError](err); missing {
		return image, fmt.Errorf("%w; make it with `%s`", err, image.Remedy)
	}
	if err != nil {
		return image, err
	}
	own, err := imageContext(language)
	switch {
	case err != nil:
		return image, err
	case image.Sources == "":
		return image, fmt.Errorf("the image %q is not the gate's; make it with `%s`", image.Name, image.Remedy)
	case image.Sources != own.Digest:
		return image, &sandbox.StaleImageError{Image: image}
	}
	return image, nil
}

// Build builds a language's image from the sources in this binary, and returns its id.
func Build(ctx context.Context, s *setup.Settings, language toolchain.Language, progress io.Writer) (string, error) {
	engine, err := sandbox.Connect(ctx)
	if err != nil {
		return "", err
	}
	defer func() { _ = engine.Close() }()
	from, err := imageContext(language)
	if err != nil {
		return "", err
	}
	recipe := func(name, file string) sandbox.Recipe {
		dockerfile := "images/" + language.Image.Folder + "/" + file
		return sandbox.Recipe{Name: name, Dockerfile: dockerfile, From: from, Bases: pinnedBases(dockerfile)}
	}
	name := s.Image(language)
	own, recipes, variables := recipe(name, "Dockerfile"), []sandbox.Recipe{}, []string{}
	for _, base := range language.Image.Bases {
		variables = append(variables, settings.Variable(base.Setting))
		if chosen := cmp.Or(s.Base(base.Setting), s.Base(base.Otherwise)); chosen != "" {
			own.Bases[base.Argument] = chosen
		} else if base.Made {
			first := recipe(own.Bases[base.Argument], "base.Dockerfile")
			first.Network = true
			recipes = append(recipes, first)
		}
	}
	for _, next := range append(recipes, own) {
		if err := engine.BuildImage(ctx, next, progress); err != nil {
			const advice = "If a base image cannot be pulled, name a local one in"
			return "", fmt.Errorf("building %s: %w\n%s %s", next.Name, err, advice, strings.Join(variables, ", "))
		}
	}
	image, err := engine.Image(ctx, name)
	return image.ID, err
}

var baseArgument = regexp.MustCompile(`(?m)^ARG (\w+_IMAGE)=(\S+)`)

// pinnedBases returns the official base images that a Dockerfile names, by its arguments.
func pinnedBases(dockerfile string) map[string]string {
	content, _ := sources.ImageSources.ReadFile(dockerfile) // embedded, so it is there
	bases := map[string]string{}
	for _, m := range baseArgument.FindAllStringSubmatch(string(content), -1) {
		bases[m[1]] = m[2]
	}
	return bases
}
