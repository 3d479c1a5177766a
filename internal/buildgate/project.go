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

// with returns the options as a submission changes them.
func (p ProjectOptions) with(given api.Options) ProjectOptions {
	return ProjectOptions{
		Framework:        cmp.Or(strings.ToLower(strings.TrimSpace(given.Framework)), p.Framework),
		NoImplicitUsings: !*cmp.Or(given.ImplicitUsings, new(!p.NoImplicitUsings)),
		NoNullable:       !*cmp.Or(given.Nullable, new(!p.NoNullable)),
		Unsafe:           *cmp.Or(given.Unsafe, &p.Unsafe),
	}
}

// unusual returns those that differ from the defaults.
func (p ProjectOptions) unusual() api.Options {
	options := api.Options{Framework: p.Framework}
	if p.NoImplicitUsings {
		options.ImplicitUsings = new(false)
	}
	if p.NoNullable {
		options.Nullable = new(false)
	}
	if p.Unsafe {
		options.Unsafe = new(true)
	}
	return options
}

// differsIn names the first field in which the two differ. It is empty if they are the same.
func (p ProjectOptions) differsIn(other ProjectOptions) string {
	switch {
	case p.Framework != other.Framework:
		return "options.framework"
	case p.NoImplicitUsings != other.NoImplicitUsings:
		return "options.implicit_usings"
	case p.NoNullable != other.NoNullable:
		return "options.nullable"
	case p.Unsafe != other.Unsafe:
		return "options.unsafe"
	}
	return ""
}

// checkProjectOptions refuses an option that the toolchain would ignore.
func (d *draft) checkProjectOptions(seen Inspection) *api.Refusal {
	field := d.job.Options.Project.differsIn(ProjectOptions{})
	if field == "" || seen.TakesProjectOptions {
		return nil
	}
	return api.Refuse(api.ReasonInvalidRequest, field, "%s is only for the toolchain %s, and this is %s", field, DefaultToolchain, d.job.Toolchain)
}
