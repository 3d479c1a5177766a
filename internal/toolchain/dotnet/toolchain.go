// Package dotnet reads a .NET submission without running any of it: what gets built, whether it is purely declarative,
// and what advice its diagnostics deserve. Package lanes, below it, does the building. It knows no Docker.
package dotnet

import (
	"errors"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// Toolchain is .NET's part in admission.
type Toolchain struct{}

// Name implements buildgate.Toolchain.
func (Toolchain) Name() string { return "dotnet" }

// CheckPath implements buildgate.Toolchain.
func (Toolchain) CheckPath(path string) error {
	if isSource(path) && strings.Contains("/"+path, "/@") {
		return errors.New(`has a segment that starts with "@", which the compiler takes as a file of arguments`)
	}
	return nil
}

// Inspect implements buildgate.Toolchain.
func (Toolchain) Inspect(job *buildgate.Job) (buildgate.Inspection, *api.Refusal) {
	layout, refusal := NewLayout(job)
	if refusal != nil {
		return buildgate.Inspection{}, refusal
	}
	return buildgate.Inspection{Sources: len(layout.Sources), Logic: layout.logic, Settings: layout.settings, Fast: layout.Fast()}, nil
}
