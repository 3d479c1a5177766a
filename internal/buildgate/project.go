package buildgate

import (
	"cmp"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// ProjectOptions shape the project that a toolchain builds. The zero value has the defaults.
type ProjectOptions struct {
	Framework        string `json:"framework,omitempty"`
	NoImplicitUsings bool   `json:"no_implicit_usings,omitempty"`
	NoNullable       bool   `json:"no_nullable,omitempty"`
	Unsafe           bool   `json:"unsafe,omitempty"`
}

// With returns the options as a submission changes them.
func (p ProjectOptions) With(given api.Options) ProjectOptions {
	return ProjectOptions{
		Framework:        cmp.Or(strings.ToLower(strings.TrimSpace(given.Framework)), p.Framework),
		NoImplicitUsings: !*cmp.Or(given.ImplicitUsings, new(!p.NoImplicitUsings)),
		NoNullable:       !*cmp.Or(given.Nullable, new(!p.NoNullable)),
		Unsafe:           *cmp.Or(given.Unsafe, &p.Unsafe),
	}
}
