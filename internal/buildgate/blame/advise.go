package blame

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/token"
)

const (
	nearestHint  = "The nearest names that exist: "
	existsHint   = "The name exists: "
	declaredHere = "declared here: "
	maxNearest   = 4
	// leastLikeness keeps a name that has nothing to do with the missing one out of a hint.
	leastLikeness = 0.33
	// These bound the work for one build: the bytes of the files that are read, and the names that are sought.
	maxAdviceBytes = 256 << 10
	maxSought      = 20
)

var (
	clash      = regexp.MustCompile(`(?i)duplicate|redeclar|redefin|already (been )?(defined|declared|contains)|multiple (definition|times)|conflicting`)
	otherName  = regexp.MustCompile(`(?i)did you mean [^?\n]*\?\s*`)
	suggestion = regexp.MustCompile(`(?i)did you mean|but does have`)
)

// Advise adds what the compiler left out: to an error about a missing name, the nearest names that exist, and to one about a
// second declaration, the first. It needs no base, so its advice can be cached with the verdict.
func Advise(job *buildgate.Job, list []api.Diagnostic, language func(path string) buildgate.Language) {
	a := adviser{reader: newReader(job, Sources{Language: language}), hints: map[[2]string]string{}}
	a.spent = maxTotalBytes - maxAdviceBytes
	for i, d := range list[:min(len(list), maxErrors)] {
		if d.Severity != api.SeverityError || d.Origin == api.OriginGate || d.MissingPackage != "" || d.Related != nil {
			continue
		}
		if clash.MatchString(d.Message) {
			list[i].SetPlaces(a.otherDeclarations(d))
		} else if missing := a.missingIn(d); len(missing) > 0 && d.Hint == "" && !suggestion.MatchString(d.Message) {
			list[i].Hint = a.hint(d, missing[0])
		}
	}
}

// overrule puts what is known before a guess, or in the place of one that offers another name.
func overrule(guess, known string) string {
	if guess == "" || strings.HasPrefix(guess, nearestHint) || strings.HasPrefix(guess, existsHint) {
		return known
	}
	if known != "" {
		guess = otherName.ReplaceAllString(guess, "")
	}
	return strings.TrimSpace(known + "\n" + guess)
}

func isAdvice(place api.Related) bool { return strings.HasPrefix(place.Message, declaredHere) }

type adviser struct {
	*reader
	hints    map[[2]string]string // by the error's path and message
	searches int
}

// declared is a declaration with its file.
type declared struct {
	token.Declaration
	path string
	in   *token.Outline
	// isInScope says that the error names its type, its file or its folder.
	isInScope bool
	likeness  float64
}

// declarations returns those of the error's language. The files that are likeliest to matter are read first.
func (a *adviser) declarations(d api.Diagnostic, c clues, sought string) (all []declared) {
	if a.searches++; a.searches > maxSought {
		return nil
	}
	isNamed := func(name string) bool { return name != sought && (c.said[name] || c.qualifiers[sought] == name) }
	isModule := func(file string) bool { return isNamed(stem(file)) || isNamed(path.Base(path.Dir(file))) }
	_, isMember := c.qualifiers[sought]
	// A name that is like the sought one is likely to have its longest word, in whatever case that starts.
	longest := slices.MaxFunc(append(wordsOfName(sought), " "), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	var ranked [4][]buildgate.File
	for _, f := range a.job.Files {
		switch {
		case f.Hidden || !a.speaks(d.Path, f.Path):
		case f.Path == d.Path || isModule(f.Path):
			ranked[0] = append(ranked[0], f)
		case bytes.Contains(f.Content, []byte(longest[1:])):
			ranked[1] = append(ranked[1], f)
		case path.Dir(f.Path) == path.Dir(d.Path):
			ranked[2] = append(ranked[2], f)
		default:
			ranked[3] = append(ranked[3], f)
		}
	}
	for _, f := range slices.Concat(ranked[:]...) {
		outline := a.outline(f)
		if outline == nil {
			continue
		}
		for _, one := range outline.Declarations {
			if one.Sort != token.Import {
				inScope := isMember && one.Owner != "" && isNamed(one.Owner) || one.Owner == "" && f.Path != d.Path && isModule(f.Path)
				all = append(all, declared{Declaration: one, path: f.Path, in: outline, isInScope: inScope})
			}
		}
	}
	// A type that is written before the name says more than all that the message names.
	if isOfQualifier := func(one declared) bool { return isMember && one.Owner == c.qualifiers[sought] }; slices.ContainsFunc(all, isOfQualifier) {
		for i := range all {
			all[i].isInScope = isOfQualifier(all[i])
		}
	}
	return all
}

func (a *adviser) hint(d api.Diagnostic, missing string) string {
	k := [2]string{d.Path, d.Message}
	hint, known := a.hints[k]
	if !known {
		words := token.Words(missing)
		name := words[len(words)-1]
		hint = nearest(name, d.Path, a.declarations(d, a.cluesOf(d), name))
		a.hints[k] = hint
	}
	return hint
}

// nearest lists the declarations that are most like a name. One that is not like it counts if it is where the name was sought.
func nearest(name, from string, all []declared) string {
	if i := slices.IndexFunc(all, func(d declared) bool { return d.Name == name && d.Owner == "" && d.path != from }); i >= 0 {
		return fmt.Sprintf("%s%s, at %s:%d. It may have to be imported here, or exported there.", existsHint, signature(all[i].in, all[i].Declaration), all[i].path, all[i].Line)
	}
	likenessOf := map[string]float64{}
	for i, d := range all {
		if _, known := likenessOf[d.Name]; !known {
			likenessOf[d.Name] = nameLikeness(name, d.Name)
		}
		if all[i].likeness = likenessOf[d.Name]; d.isInScope {
			all[i].likeness += leastLikeness
		}
	}
	all = slices.DeleteFunc(all, func(d declared) bool { return d.likeness < leastLikeness || d.Name == name && d.path == from })
	slices.SortStableFunc(all, func(a, b declared) int { return cmp.Compare(b.likeness, a.likeness) })
	var listed []string
	seen := map[key]bool{}
	for _, d := range all {
		if !seen[keyOf(d.Declaration)] && len(listed) < maxNearest && d.likeness > all[0].likeness/2 {
			seen[keyOf(d.Declaration)] = true
			listed = append(listed, fmt.Sprintf("%s (%s:%d)", code(qualified(d.Declaration)), d.path, d.Line))
		}
	}
	if len(listed) == 0 {
		return ""
	}
	return nearestHint + strings.Join(listed, ", ") + "."
}

// otherDeclarations returns the places that declare what the error's line does.
func (a *adviser) otherDeclarations(d api.Diagnostic) (places []api.Related) {
	c := a.cluesOf(d)
	all := a.declarations(d, c, "")
	isHere := func(one declared) bool { return one.path == d.Path && one.Line == d.Line }
	i := slices.IndexFunc(all, func(one declared) bool { return isHere(one) && c.said[one.Name] })
	if i < 0 {
		return nil
	}
	for _, one := range all {
		if keyOf(one.Declaration) == keyOf(all[i].Declaration) && !isHere(one) && len(places) < maxCauses {
			places = append(places, api.Related{Path: one.path, Line: one.Line, Message: declaredHere + signature(one.in, one.Declaration)})
		}
	}
	return places
}
