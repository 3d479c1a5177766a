package python

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/pypi"
	"github.com/pelletier/go-toml/v2"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

var (
	// forTests matches the name of an extra, a group or a file whose packages the tests need.
	forTests = regexp.MustCompile(`(?i)(^|[^a-z])(tests?|testing)([^a-z]|$)`)
	// workTool matches the packages that are listed with those, and that tests seldom need.
	workTool       = regexp.MustCompile(`^(coverage|codecov|coveralls|tox|nox|flake8|mypy|pyright|ruff|black|pylint|isort|pre-commit|sphinx|types|build|twine|wheel)(-.*)?$`)
	requirementsOf = regexp.MustCompile(`(^|/)([^/]*requirements[^/]*|requirements/[^/]*)\.txt$`)
	mainList       = regexp.MustCompile(`(^|/)requirements(/(base|main|common|prod\w*))?\.txt$`)
	lockFile       = regexp.MustCompile(`^(uv\.lock|poetry\.lock|pdm\.lock|pylock\.toml)$`)
	// afterRequirement is a comment, or options such as --hash.
	afterRequirement = regexp.MustCompile(`(^|\s)(#|--?[a-z]).*`)
	// setupList finds the lists that setup.py has in so many words, and setupSection those of setup.cfg.
	setupList    = regexp.MustCompile(`(?s)\b(?:install_requires|tests_require)\s*=\s*\[((?:\s|,|"[^"]*"|'[^']*'|#[^\n]*)*)\]`)
	setupString  = regexp.MustCompile(`"([^"]*)"|'([^']*)'|#[^\n]*`)
	setupSection = regexp.MustCompile(`(?m)^(?:install_requires|tests_require|tests?|testing) *=(.*(?:\r?\n[ \t]+.*)*)`)
	// otherPlatform matches a marker that is plainly false here. pip decides on any other.
	otherPlatform = regexp.MustCompile(`(?i)^\s*((sys_platform|platform_system|os_name) *== *["'](win32|windows|darwin|nt|emscripten)["']|python_(full_)?version *<=? *["'](2|3\.(\d|1[0-3]))\b[^"']*["'])\s*$`)
)

// requirements gathers what a project's manifests declare.
type requirements struct {
	wants []packages.Want
	// locked has the versions that its lock files hold, by name.
	locked map[string]string
	own    []string
}

// constraintsFile is where a fetch finds the locked versions.
const constraintsFile = "constraints.txt"

func needsOf(job *buildgate.Job) (needs packages.Needs) {
	r := requirements{locked: map[string]string{}}
	for _, f := range job.Files {
		switch name := path.Base(f.Path); {
		case buildgate.IsTooling(f.Path) || strings.Count(f.Path, "/") > 2:
		case name == "pyproject.toml":
			r.readProject(f)
		case lockFile.MatchString(name):
			r.readLock(f)
		case requirementsOf.MatchString(f.Path):
			for line := range strings.Lines(strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(text.String(f.Content))) {
				r.add(afterRequirement.ReplaceAllString(line, ""), f.Path, !mainList.MatchString(f.Path) && !forTests.MatchString(f.Path))
			}
		case name == "setup.py":
			for _, list := range setupList.FindAllStringSubmatch(string(f.Content), -1) {
				for _, m := range setupString.FindAllStringSubmatch(list[1], -1) {
					r.add(m[1]+m[2], f.Path, false)
				}
			}
		case name == "setup.cfg":
			for _, section := range setupSection.FindAllStringSubmatch(text.String(f.Content), -1) {
				for line := range strings.Lines(section[1]) {
					r.add(afterRequirement.ReplaceAllString(line, ""), f.Path, false)
				}
			}
		}
	}
	var constraints []byte
	for _, name := range slices.Sorted(maps.Keys(r.locked)) {
		if version := r.locked[name]; version != "" && !slices.Contains(r.own, name) {
			constraints = append(constraints, name+"=="+version+"\n"...)
		}
	}
	for _, w := range r.wants {
		if version := r.locked[w.Name]; version != "" {
			w.Range = "==" + version
		}
		if !slices.Contains(r.own, w.Name) && !slices.Contains(runnersOwn, w.Name) {
			needs.Wants = append(needs.Wants, w)
		}
	}
	needs.Files = []buildgate.File{{Path: constraintsFile, Content: constraints}}
	return needs
}

// add passes over what is no plain requirement, such as a URL or a path, since pip would have to build that.
func (r *requirements) add(line, manifest string, optional bool) {
	w, isPlain := wantOf(line)
	if !isPlain {
		return
	}
	optional = optional || workTool.MatchString(w.Name)
	w.Path, w.Optional = manifest, optional
	switch i := slices.IndexFunc(r.wants, func(other packages.Want) bool { return other.Name == w.Name }); {
	case i < 0:
		r.wants = append(r.wants, w)
	case r.wants[i].Optional && !optional:
		r.wants[i] = w
	case !optional && w.Text != r.wants[i].Text: // both hold, as with a range in one file and a pin in another
		r.wants[i].Text += "\n" + w.Text
		if !strings.Contains(r.wants[i].Text, ";") {
			r.wants[i].Range = strings.Trim(r.wants[i].Range+","+w.Range, ",")
		} else {
			r.wants[i].Range = ""
		}
	}
}

var (
	plainName  = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)
	plainRange = regexp.MustCompile(`^([<>=!~][\w\s<>=!~.,*+-]*)?$`)
	plainWords = regexp.MustCompile(`^[\w\s"'<>=!~.,()-]*$`)
)

func wantOf(line string) (w packages.Want, isPlain bool) {
	if line = strings.TrimSpace(line); line == "" {
		return w, false
	}
	d, err := pypi.ParseDependency(line)
	if err != nil || !plainName.MatchString(d.Name) || !plainRange.MatchString(d.Constraint) || !plainWords.MatchString(d.Extras+d.Environment) ||
		otherPlatform.MatchString(d.Environment) {
		return w, false
	}
	w = packages.Want{Name: d.Name, Range: d.Constraint, Text: d.Name + "[" + d.Extras + "]" + d.Constraint}
	if d.Environment != "" {
		w.Text += "; " + d.Environment
	}
	w.Text = strings.Join(strings.Fields(strings.Replace(w.Text, "[]", "", 1)), " ")
	return w, true
}

func (r *requirements) readProject(f buildgate.File) {
	type poetryGroup struct{ Dependencies map[string]any }
	var project struct {
		Project struct {
			Name         string
			Dependencies []any
			Extras       map[string][]any `toml:"optional-dependencies"`
		}
		Groups map[string][]any `toml:"dependency-groups"`
		Tool   struct {
			Poetry struct {
				Dependencies map[string]any
				Development  map[string]any `toml:"dev-dependencies"`
				Group        map[string]poetryGroup
			}
		}
	}
	_ = toml.Unmarshal([]byte(text.String(f.Content)), &project) // what could be read counts
	r.own = append(r.own, pypi.CanonPackageName(project.Project.Name))
	addAll := func(lines []any, optional bool) {
		for _, line := range lines {
			if line, isText := line.(string); isText { // the others name groups, which are read in any case
				r.add(line, f.Path, optional)
			}
		}
	}
	addAll(project.Project.Dependencies, false)
	for _, groups := range []map[string][]any{project.Project.Extras, project.Groups} {
		for _, name := range slices.Sorted(maps.Keys(groups)) {
			addAll(groups[name], !forTests.MatchString(name))
		}
	}
	poetry := project.Tool.Poetry
	addAll(fromPoetry(poetry.Dependencies), false)
	addAll(fromPoetry(poetry.Development), true)
	for _, name := range slices.Sorted(maps.Keys(poetry.Group)) {
		addAll(fromPoetry(poetry.Group[name].Dependencies), !forTests.MatchString(name))
	}
}

var poetryRange = regexp.MustCompile(`^([\^~]?)((\d+)(\.\d+)?[\w.]*)$`)

// fromPoetry turns Poetry's own ranges into the standard ones.
func fromPoetry(dependencies map[string]any) (lines []any) {
	for _, name := range slices.Sorted(maps.Keys(dependencies)) {
		wanted, isRange := dependencies[name].(string)
		if table, isTable := dependencies[name].(map[string]any); isTable && table["optional"] != true {
			wanted, isRange = table["version"].(string)
		}
		switch m := poetryRange.FindStringSubmatch(wanted); {
		case !isRange || name == "python":
			continue
		case m == nil:
			wanted = strings.TrimPrefix(wanted, "*")
		case m[1] == "":
			wanted = "==" + m[2]
		case m[1] == "^" && m[3] != "0":
			wanted = ">=" + m[2] + ",==" + m[3] + ".*"
		default:
			wanted = ">=" + m[2] + ",==" + m[3] + m[4] + ".*"
		}
		lines = append(lines, name+wanted)
	}
	return lines
}

// readLock leaves a package free that is locked in several versions, for several platforms.
func (r *requirements) readLock(f buildgate.File) {
	type entry struct{ Name, Version string }
	var lock struct{ Package, Packages []entry }
	_ = toml.Unmarshal([]byte(text.String(f.Content)), &lock) // what could be read counts
	for _, p := range append(lock.Package, lock.Packages...) {
		w, isPlain := wantOf(p.Name + "==" + p.Version)
		if earlier, seen := r.locked[w.Name]; seen && earlier != p.Version {
			r.locked[w.Name] = ""
		} else if isPlain && w.Text == w.Name+"=="+p.Version {
			r.locked[w.Name] = p.Version
		}
	}
}
