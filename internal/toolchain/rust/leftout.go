package rust

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/buildgate/token"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	// switchedOff matches a file that is only parsed, unless its condition is one that holds here.
	switchedOff = regexp.MustCompile(`(?m)^[\s\x{FEFF}]*#\s*!\s*\[\s*cfg\s*\((.*)`)
	holdsHere   = regexp.MustCompile(`^\s*(test|unix|target_os\s*=\s*"linux")\s*\)`)
	// neverHolds matches a condition that is false in every build, with the bracket that ends it.
	neverHolds = regexp.MustCompile(`^\s*(any\s*\(\s*\)|false|FALSE|not\s*\(\s*(all\s*\(\s*\)|true)\s*\))\s*\)`)
)

// hasCondition reports whether the source has a condition on all of itself that is wanted.
func (b *build) hasCondition(source string, wanted func(condition []byte) bool) bool {
	f, _ := b.Job.File(source)
	return slices.ContainsFunc(switchedOff.FindAllSubmatch(f.Content, -1), func(m [][]byte) bool { return wanted(m[1]) })
}

// discount takes back the files that rustc read, but may not have checked.
func (b *build) discount(roots []string) {
	takesSource := func(f buildgate.File) bool {
		return slices.ContainsFunc(asData.FindAllSubmatch(f.Content, -1), func(m [][]byte) bool { return len(m[1]) == 0 || kit.HasExtension(string(m[1]), basics.Own) })
	}
	inDoubt := slices.ContainsFunc(b.Job.Files, func(f buildgate.File) bool { return slices.Contains(b.Compiled, f.Path) && takesSource(f) })
	if inDoubt {
		b.HowToInclude = "Beside an include_str! or include_bytes! that could name a source, a module cannot be confirmed. Name data there"
	}
	b.Compiled = slices.DeleteFunc(b.Compiled, func(p string) bool {
		return b.hasCondition(p, func(condition []byte) bool { return !holdsHere.Match(condition) }) || inDoubt && !slices.Contains(roots, p)
	})
}

// allRoots returns the first file of every crate that any build could have.
func (b *build) allRoots() []string {
	crates := slices.Clone(b.crates)
	var roots []string
	for _, m := range b.manifests {
		crates, roots = append(crates, packagePlan(b.Job, m).crates...), append(roots, m.buildScript(b.Job))
	}
	for _, c := range crates {
		roots = append(roots, c.root)
	}
	return roots
}

// checkLeftOut checks the syntax of the sources that this build leaves out and another could include: those of another
// platform, feature, target or package, and those in folders whose names start with a dot, which Cargo never looks in.
func (b *build) checkLeftOut(ctx context.Context) error {
	roots := b.allRoots()
	b.discount(roots)
	left := slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool {
		return slices.Contains(b.Compiled, p) || buildgate.Covers(b.Job.Options.AllowUncompiled, p)
	})
	if len(left) == 0 {
		return nil
	}
	roots = append(roots, slices.DeleteFunc(slices.Clone(left), func(p string) bool { return !strings.Contains("/"+path.Dir(p), "/.") || kit.AtTop(p) })...)
	named, byGuarded := b.reach(roots, kit.Any), b.reach(roots, b.Job.Guards)
	for _, p := range left {
		if !named[p] || b.hasCondition(p, neverHolds.Match) || b.Job.Guards(p) && !byGuarded[p] && !b.wasRead(p) {
			continue
		}
		argv := []string{"/opt/gate/rustc", "-Zparse-crate-root-only", "--crate-name=parsed", "--edition=" + b.editionOf(p), "--error-format=json", "--cap-lints=allow"}
		printed, _, err := b.Exec(ctx, append(argv, b.pathInSandbox(p)), []string{"RUSTC_BOOTSTRAP=1"})
		if err != nil || b.Stopped() {
			return err
		}
		b.Diagnostics = append(b.Diagnostics, b.diagnose(reportsIn(printed), p)...)
		if b.Succeeded() {
			b.Shallow = append(b.Shallow, p)
		}
		if byGuarded[p] {
			b.excused = append(b.excused, p)
		}
	}
	if b.Exit = new(0); diagnostics.HasError(b.Diagnostics) {
		b.Exit = new(1)
	}
	return nil
}

func (b *build) wasRead(source string) bool { _, read := b.Reached[source]; return read }

// editionOf returns that of the nearest package above a source.
func (b *build) editionOf(source string) string {
	edition, inherited, depth := b.edition, "2021", -1
	for _, m := range b.manifests {
		if shared := get[string](m.data, "workspace", "package", "edition"); shared != "" && isBelow(source, m.folder) {
			inherited = shared
		}
		if own := strings.Count(m.path, "/"); m.about("name") != nil && isBelow(source, m.folder) && own > depth {
			edition, depth = "", own
			if _, inherits := m.about("edition").(table); !inherits {
				edition = packagePlan(b.Job, m).edition
			}
		}
	}
	if !slices.Contains([]string{"2015", "2018", "2021", "2024"}, edition) {
		return inherited
	}
	return edition
}

// reach returns the roots, with the sources that they name through those which may be followed.
func (b *build) reach(roots []string, follow func(source string) bool) map[string]bool {
	reached := map[string]bool{}
	for next := slices.Clone(roots); len(next) > 0; next = next[1:] {
		if p := next[0]; !reached[p] {
			if reached[p] = true; follow(p) {
				next = append(next, b.modulesOf(p)...)
			}
		}
	}
	return reached
}

// modulesOf returns the sources that one could name as its modules, under any condition that can hold. It goes by tokens,
// since a declaration may be inside a macro's call.
func (b *build) modulesOf(source string) []string {
	f, _ := b.Job.File(source)
	code, _ := sourceText.Scan(text.String(f.Content))
	folder := path.Dir(source)
	var found, inline []string
	var ends []int // of the inline modules
	var attributes token.Tokens
	for i := 0; i < len(code); i++ {
		for len(ends) > 0 && i > ends[len(ends)-1] {
			inline, ends = inline[:len(inline)-1], ends[:len(ends)-1]
		}
		switch t := code[i]; {
		case t.Is("#") && code.At(i+1).Is("["):
			end := code.Closing(i + 1)
			attributes, i = append(attributes, code[i:end+1]...), end
		case t.Is("mod"):
			if code.At(i + 2).Is("#") { // a raw name
				i += 2
			}
			name := code.At(i + 1).Text
			paths, isOff := readAttributes(attributes)
			if code.At(i + 2).Is("{") {
				if isOff {
					i = code.Closing(i + 2)
				} else {
					inline, ends = append(inline, append(paths, name)[0]), append(ends, code.Closing(i+2))
				}
			} else if !isOff {
				within := path.Join(inline...)
				for _, file := range append(paths, name+".rs", name+"/mod.rs") {
					found = append(found, path.Join(folder, within, file), path.Join(folder, kit.Stem(source), within, file))
				}
			}
			attributes = nil
		case t.Is("include") && code.At(i+1).Is("!") && code.At(i+3).Kind == token.String:
			found = append(found, path.Join(folder, code[i+3].Text))
		case t.Is(";", "{", "}"):
			attributes = nil
		}
	}
	return slices.DeleteFunc(found, func(p string) bool { _, submitted := b.Job.File(p); return !submitted })
}

// readAttributes returns the paths that a module's attributes give it, and whether they switch it off in every build.
func readAttributes(attributes token.Tokens) (paths []string, isOff bool) {
	for i, t := range attributes {
		if t.Is("path") && attributes.At(i+2).Kind == token.String {
			paths = append(paths, attributes[i+2].Text)
		}
		if t.Is("cfg") && attributes.At(i+1).Is("(") {
			var condition strings.Builder
			for _, part := range attributes[i+2 : max(attributes.Closing(i+1)+1, i+2)] {
				condition.WriteString(part.Text)
			}
			isOff = isOff || neverHolds.MatchString(condition.String())
		}
	}
	return paths, isOff
}
