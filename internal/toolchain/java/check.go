package java

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

const moduleFile = "module-info.java"

var (
	// forLaterRelease matches a source that stands in for another on a newer runtime.
	forLaterRelease = regexp.MustCompile(`(^|/)src/main/java-?\d+/`)
	// symbolsOwner finds the class or the package in which a name was looked for in vain.
	symbolsOwner = regexp.MustCompile(`(?:location: (?:class|interface|package|variable \w+ of type)|^package) ([\w.]+)`)
	// needsProcessor matches the import of a library whose annotations stand for code that a processor writes.
	needsProcessor = regexp.MustCompile(`\bimport\s+(lombok|org\.mapstruct|com\.google\.auto\.value|org\.immutables|dagger)\.`)
)

// check compiles the files together. If that fails for what is aside, it compiles the rest again without that.
func check(ctx context.Context, b *kit.Build, p project, files []buildgate.File) (kit.Answer, error) {
	if p.level > newestLevel {
		b.Unavailable = true
		b.Fail(api.Diagnostic{
			Severity: api.SeverityError, Code: basics.ID, Origin: api.OriginBuild, Path: p.levelFile,
			Message: fmt.Sprintf("This asks for Java %d, which is not installed.", p.level), Hint: fmt.Sprintf("The gate has Java %d.", newestLevel),
		})
		return kit.Answer{}, nil
	}
	answer, err := b.Call(ctx, files, "", p.flags()...)
	isAside := p.asideIn(b.Sources)
	rest := slices.DeleteFunc(slices.Clone(files), func(f buildgate.File) bool {
		return isAside(f.Path) && !f.Hidden && (!b.Job.Guards(f.Path) || inSideModule(f.Path)) // no round can put a guarded test aside
	})
	isExcused := func(d api.Diagnostic) bool {
		return d.Code == "compiler.err.duplicate.class" || isAside(d.Path) && (d.MissingPackage != "" || forLaterRelease.MatchString(d.Path))
	}
	if err == nil && len(rest) > 0 && len(rest) < len(files) && answer.Reached != api.StageSyntax && slices.ContainsFunc(b.Diagnostics, isExcused) {
		b.Diagnostics, b.Unavailable = nil, false
		answer, err = b.Call(ctx, rest, "", p.flags()...)
		for _, f := range files {
			if isAside(f.Path) && !slices.Contains(b.Compiled, f.Path) {
				b.Shallow = append(b.Shallow, f.Path)
			}
		}
	}
	// The gate has no module path, so all is compiled as if there were no modules.
	b.Shallow = append(b.Shallow, slices.DeleteFunc(slices.Clone(b.Compiled), func(p string) bool { return path.Base(p) != moduleFile })...)
	if diagnostics.HasError(b.Diagnostics) && answer.Reached != api.StageSyntax {
		explainLack(b, rest)
	}
	return answer, err
}

// explainLack puts what the gate lacks in the place of the errors that follow from that.
func explainLack(b *kit.Build, files []buildgate.File) {
	lack := api.Diagnostic{Severity: api.SeverityError, Code: basics.ID, Origin: api.OriginBuild}
	if i := slices.IndexFunc(files, func(f buildgate.File) bool { return needsProcessor.Match(f.Content) }); i >= 0 && !b.Unavailable {
		lack.Path, lack.Message = files[i].Path, "This needs an annotation processor, and the gate runs none."
		b.Diagnostics, b.Unavailable = append(b.Diagnostics, lack), true
	} else if b.Unavailable && len(b.Packages.Missing) > 0 { // a library has many packages
		b.Diagnostics = slices.DeleteFunc(b.Diagnostics, func(d api.Diagnostic) bool { return d.MissingPackage != "" })
		for _, w := range b.Packages.Missing {
			lack.Path, lack.MissingPackage, lack.Hint = w.Path, w.Name, b.OfflineHint()
			lack.Message = fmt.Sprintf("The package %s is not available.", diagnostics.Clip(w.Name, 200))
			b.Diagnostics = append(b.Diagnostics, lack)
		}
	}
	for _, w := range b.Packages.Replaced {
		group, _, _ := strings.Cut(w.Name, ":")
		isLibrarys := func(d api.Diagnostic) bool {
			m := symbolsOwner.FindStringSubmatch(d.Message)
			return m != nil && strings.HasPrefix(m[1]+".", group+".")
		}
		if slices.ContainsFunc(b.Diagnostics, isLibrarys) {
			lack.Path, lack.MissingPackage, lack.Hint = w.Path, w.Name, b.OfflineHint()
			lack.Message = fmt.Sprintf("The package %s is not available in this version, and the gate's own lacks something that the code uses.", w.Name)
			b.Diagnostics, b.Unavailable = append(b.Diagnostics, lack), true
		}
	}
	b.DropConsequences(basics)
}
