package kit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// OfflineHint goes with an error about a package that the gate lacks.
func (b *Build) OfflineHint() string {
	const lacks = "The gate builds offline, and lacks this package. Do without it, or ask the operator to "
	switch {
	case b.feed == nil:
		return lacks + "add it to the image."
	case len(b.Packages.Missing)+len(b.Packages.Replaced) > 0:
		return strings.TrimSpace(b.Packages.Why + " " + lacks + "run `gate packages add PATH` on the project's folder.")
	}
	return lacks + "run `gate packages add --toolchain " + b.Job.Toolchain + " NAME`."
}

// sayMissingOnce keeps only the first error about each missing package.
func (b *Build) sayMissingOnce() {
	seen := map[string]bool{}
	b.Diagnostics = slices.DeleteFunc(b.Diagnostics, func(d api.Diagnostic) bool {
		if d.MissingPackage == "" || d.Severity != api.SeverityError {
			return false
		}
		defer func() { seen[d.MissingPackage] = true }()
		return seen[d.MissingPackage]
	})
}

// DropConsequences is for a language in which any error about a name or a type can follow from a missing package. If
// one is missing, it keeps only the errors that say so, and those of syntax.
func (b *Build) DropConsequences(language Basics) {
	if !b.Unavailable {
		return
	}
	b.Diagnostics = slices.DeleteFunc(b.Diagnostics, func(d api.Diagnostic) bool {
		return d.Origin == api.OriginCompiler && d.MissingPackage == "" && !language.IsSyntaxError(d)
	})
	b.Omitted, b.Complete = api.Counts{}, false
	b.Reach(api.StageSyntax, b.Sources)
}

// noteReplaced warns of each package that the build had in another version than it asked for.
func (b *Build) noteReplaced() {
	for _, w := range b.Packages.Replaced {
		if w.Optional {
			continue
		}
		stock := b.feed.Stock[slices.IndexFunc(b.feed.Stock, func(p api.Package) bool { return p.Name == w.Name })]
		message := fmt.Sprintf("This asks for %s %s, and got the gate's own %s.", w.Name, diagnostics.Clip(w.Range, 100), stock.Version)
		warning := buildgate.GateWarning(api.CodeOtherVersion, w.Path, message)
		warning.Hint = cmp.Or(b.Packages.Why, "For that version, ask the operator to run `gate packages add PATH` on the project's folder.")
		b.Diagnostics = append(b.Diagnostics, warning)
	}
}

// Excuse takes back the errors about missing packages in the files that the project's own build leaves out, and counts
// those files as checked in part. alsoExcused, if not nil, says which of their other errors may follow from that.
func (b *Build) Excuse(isAside func(path string) bool, alsoExcused func(api.Diagnostic) bool) {
	if !b.Job.Stray && !slices.ContainsFunc(b.Sources, func(p string) bool { return !isAside(p) }) {
		return // they are all that there is
	}
	lacking := map[string]bool{}
	for _, d := range b.Diagnostics {
		isStarted := d.Path == b.Job.Launch().Entry || b.Job.Starts() && b.Job.Guards(d.Path) && !buildgate.IsTooling(d.Path)
		if d.MissingPackage != "" && !lacking[d.Path] && (b.Job.Stray || isAside(d.Path)) && !isStarted {
			lacking[d.Path], b.Shallow = true, append(b.Shallow, d.Path)
		}
	}
	b.Diagnostics = slices.DeleteFunc(b.Diagnostics, func(d api.Diagnostic) bool {
		return lacking[d.Path] && (d.MissingPackage != "" || alsoExcused != nil && alsoExcused(d))
	})
	b.Unavailable = slices.ContainsFunc(b.Diagnostics, func(d api.Diagnostic) bool { return d.MissingPackage != "" && d.Severity == api.SeverityError })
}
