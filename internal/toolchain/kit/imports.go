package kit

import (
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/text"
)

// Imports tells a misspelt import, which is the code's fault, from a package that the image lacks.
type Imports struct {
	// Standard are the names of the standard library, and Own those of the submission.
	Standard, Own []string
	// Real are the packages that exist, however near they are to another name: the well-known ones, and those that a
	// manifest declares.
	Real []string
}

// Meant returns the name that an import which was not found is a misspelling of, and reports whether there is one.
func (i Imports) Meant(missing string) (string, bool) {
	isMissing := func(name string) bool { return strings.EqualFold(name, missing) }
	if missing == "" || slices.ContainsFunc(i.Real, isMissing) {
		return "", false
	}
	others := slices.DeleteFunc(slices.Concat(i.Own, i.Standard), func(name string) bool { return name == missing })
	return text.Misspelt(missing, others)
}

// DidYouMean is the hint on a misspelt name.
func DidYouMean(name string) string { return "Did you mean '" + name + "'?" }

// IsMistake is a toolchain.Built's.
func (i Imports) IsMistake(missing string) bool {
	_, misspelt := i.Meant(missing)
	return misspelt
}

// NoteMissing completes an error about an import that was not found: with the name that was meant, or else as a
// package that the image lacks.
func (b *Build) NoteMissing(d *api.Diagnostic, missing string) {
	if meant, misspelt := b.Imports.Meant(missing); misspelt {
		d.Hint, d.MissingPackage = DidYouMean(meant), ""
		return
	}
	d.Hint, d.MissingPackage = b.OfflineHint(), missing
	if b.Job.Guards(d.Path) && !slices.Contains(b.Imports.Real, missing) {
		d.Hint = "If this is a module that you are to write, no submitted file has its name. " + d.Hint
	}
	b.Unavailable = b.Unavailable || d.Severity == api.SeverityError
}
