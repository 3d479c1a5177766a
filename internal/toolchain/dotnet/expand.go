package dotnet

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	// unknown stands in a value for what only MSBuild can work out.
	unknown = "\x00"
	// repositoryTop stands in a full path for the repository's own, so that any other full path is outside it.
	repositoryTop = "/\x01/"
	// maxValues bounds the alternatives that are kept of one value.
	maxValues = 16
)

var (
	propertyUse = regexp.MustCompile(`\$\(\s*([\w-]+)\s*\)`)
	functionUse = regexp.MustCompile(`\$\(\[[\w.]+\]::(\w+)\(([^()]*)\)\)`)
	otherUse    = regexp.MustCompile(`(?s)[$@%]\(.*\)`)
)

// expand returns each value that an expression in a file may have.
func (v *evaluation) expand(expression, file string) []string {
	values, at := []string{""}, 0
	for _, use := range propertyUse.FindAllStringSubmatchIndex(expression, -1) {
		var longer []string
		for _, start := range values {
			for _, value := range v.property(expression[use[2]:use[3]], file) {
				if !v.spend(len(start) + len(value) + use[0] - at) {
					return []string{unknown}
				}
				longer = append(longer, start+expression[at:use[0]]+value)
			}
		}
		values, at = distinct(longer), use[1]
	}
	for i, value := range values {
		value += expression[at:]
		for v.spend(len(value)) && functionUse.MatchString(value) {
			value = functionUse.ReplaceAllStringFunc(value, func(call string) string { return v.call(call, file) })
		}
		values[i] = otherUse.ReplaceAllLiteralString(value, unknown)
	}
	return values
}

func (v *evaluation) property(name, file string) []string {
	switch name = strings.ToLower(name); name {
	case "msbuildthisfiledirectory":
		return []string{fullPath(path.Dir(file)) + "/"}
	case "msbuildthisfile":
		return []string{path.Base(file)}
	case "msbuildprojectdirectory":
		return []string{fullPath(path.Dir(v.project))}
	case "projectdir":
		return []string{fullPath(path.Dir(v.project)) + "/"}
	case "msbuildprojectname":
		return []string{strings.TrimSuffix(path.Base(v.project), path.Ext(v.project))}
	}
	if values, defined := v.properties[name]; defined {
		return values
	}
	return []string{unknown}
}

// call knows the functions with which repositories find their own folders.
func (v *evaluation) call(call, file string) string {
	parts := functionUse.FindStringSubmatch(call)
	args := strings.Split(parts[2], ",")
	for i, arg := range args {
		args[i] = strings.Trim(arg, " \t\r\n'\"`")
	}
	switch strings.ToLower(parts[1]) {
	case "getpathoffileabove":
		args = append(args, fullPath(path.Dir(file)))
		return v.folderAbove(args[1], args[0]) + "/" + args[0]
	case "getdirectorynameoffileabove":
		return v.folderAbove(args[0], args[len(args)-1])
	case "normalizedirectory", "ensuretrailingslash":
		return strings.Join(args, "/") + "/"
	case "normalizepath", "getfullpath", "combine":
		return strings.Join(args, "/")
	}
	return unknown
}

// folderAbove counts the file that it finds as an import, since the build looks for it too.
func (v *evaluation) folderAbove(from, name string) string {
	start, inside := locate(path.Dir(v.project), from)
	if !inside {
		return unknown
	}
	dir, found := v.above(start, name)
	if !found {
		return unknown
	}
	v.imports = append(v.imports, path.Join(dir, name))
	return fullPath(dir)
}

// list returns the members of each list that an expression may be.
func (v *evaluation) list(expression, file string) (members []string) {
	for _, value := range v.expand(expression, file) {
		for member := range strings.SplitSeq(value, ";") {
			member = strings.TrimSpace(member)
			if member != "" && v.spend(0) {
				members = append(members, member)
			}
		}
	}
	return members
}

func distinct(values []string) (kept []string) {
	for _, value := range values {
		if len(kept) < maxValues && !slices.Contains(kept, value) {
			kept = append(kept, value)
		}
	}
	return kept
}

func fullPath(p string) string { return path.Join(repositoryTop, p) }

// withSlashes returns a path as MSBuild reads it on Linux.
func withSlashes(spec string) string {
	if unescaped, err := url.PathUnescape(spec); err == nil {
		spec = unescaped
	}
	return strings.ReplaceAll(spec, `\`, "/")
}

// locate returns the path that spec names from a folder, and reports whether that is known to be in the repository.
func locate(dir, spec string) (string, bool) {
	spec = withSlashes(spec)
	if !path.IsAbs(spec) {
		spec = fullPath(dir) + "/" + spec
	}
	rest, inside := strings.CutPrefix(path.Clean(spec)+"/", repositoryTop)
	return path.Clean(rest), inside && !strings.Contains(spec, unknown)
}

func hasWildcard(spec string) bool { return strings.ContainsAny(spec, "*?") }

var plainToMSBuild = strings.NewReplacer("[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

// asGlob returns a path with MSBuild's wildcards as a pattern for doublestar.
func asGlob(p string) string { return plainToMSBuild.Replace(p) }
