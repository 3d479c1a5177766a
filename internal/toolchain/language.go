package toolchain

import (
	"context"
	"io"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// Language is one line of the registry.
type Language struct {
	Toolchain
	Tooling
}

// Tooling is the part of a language that needs an engine.
type Tooling struct {
	Image Image
	// Open returns a driver that works in sandboxes of that image.
	Open func(Config) Driver
	// OpenOnHost returns a driver that works with this machine's own tools, and those tools' variables. It is nil if
	// the language has no host backend.
	OpenOnHost func(context.Context, Config) (driver Driver, environment []string, err error)
	// Packages is the language's ecosystem, if it has one. Feed is .NET's instead, whose tools read the feed's top in place.
	Packages *packages.Ecosystem
	Feed     Feed
}

// Image says how a language's sandbox image is made and started.
type Image struct {
	// Folder holds its Dockerfile, below images/. The image's default name is made from it.
	Folder string
	Bases  []Base
	// Environment is all that tools and programs see, besides HOME, PATH and HOSTNAME.
	Environment []string
}

// Base is an image that a Dockerfile builds on, and the setting that replaces the official one.
type Base struct {
	Argument, Setting, Usage string
	// Made says that the official image lacks packages, which base.Dockerfile in the language's folder adds to it.
	Made bool
	// Otherwise is another setting, which stands in for this one if only that is set.
	Otherwise string
}

// GoBase is the image in which every Dockerfile builds gate-init.
var GoBase = Base{Argument: "GO_IMAGE", Setting: "go-image", Usage: "an image with Go 1.26; the official one by default"}

// Feed fills and lists a language's offline packages.
type Feed interface {
	// Help describes `gate packages add`.
	Help() FeedHelp
	// Plan works out how to fetch one thing that the operator named, from these sources. Its error is a wrong usage.
	Plan(what string, sources []string) (Fetch, error)
	// Needs returns what a job's projects state, each as Plan takes it. It runs nothing. unknown names those whose version it cannot tell.
	Needs(*buildgate.Job) (known, unknown []string)
	// Set returns the members of a named set, each as Plan takes it. Its error is a wrong usage.
	Set(name string, sources []string) ([]string, error)
	// Import adds what a fetch printed to the feed in dir, and returns the packages that are new.
	Import(dir string, printed io.Reader) ([]api.Package, error)
	List(dir string) ([]api.Package, error)
}

// FeedHelp is the text of a command's help.
type FeedHelp struct{ Arguments, Description, Example, Set string }

// Fetch is a command that runs in the language's image, and prints packages. No submission is ever part of one.
type Fetch struct {
	// Fill writes its input into the folder that it sees, read-only, at guest.SourceDir.
	Fill                 func(dir string) error
	Command, Environment []string
	Network              bool
}
