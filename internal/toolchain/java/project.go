package java

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"deps.dev/util/maven"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

const pomFile = "pom.xml"

// project is what a job's Maven or Gradle files say. They are read, and never run.
type project struct {
	// manifests are those files, but for the ones of modules that are aside.
	manifests []string
	// level is the highest version of the language that a module names, in levelFile. With isRelease, it holds for the library too.
	level     int
	levelFile string
	isRelease bool
	// dependencies may have no version. managed has those that give one, and boms the poms that have more of these.
	dependencies  []dependency
	managed, boms []maven.Dependency
	repositories  []string
	own           []string
}

type dependency struct {
	maven.Dependency
	manifest string
}

var (
	gradleFile = regexp.MustCompile(`(^|/)build\.gradle(\.kts)?$`)
	// sideModule matches the path of a module that is for work on the project.
	sideModule  = regexp.MustCompile(`(?i)^[^/]*(bench|jmh|performance|\bperf\b|\bexamples?$|\bexamples?/|\bsamples?/|\bdemos?/)[^/]*`)
	usualFolder = regexp.MustCompile(`(^|/)src/(main|test)/java/`)
)

func isManifest(p string) bool { return path.Base(p) == pomFile || gradleFile.MatchString(p) }

func inSideModule(p string) bool {
	module, _, _ := strings.Cut("/"+p, "/src/")
	return strings.Contains(p, "/") && module != "" && (sideModule.MatchString(module[1:]+"/") || buildgate.IsTooling(module[1:]+"/"))
}

// asideIn returns what reports a source that the project's own build leaves out, or that is in a module for work on it.
func (p project) asideIn(sources []string) func(string) bool {
	isUsual := len(p.manifests) > 0 && slices.ContainsFunc(sources, usualFolder.MatchString)
	return func(source string) bool {
		return len(p.manifests) > 0 && inSideModule(source) || isUsual && !usualFolder.MatchString(source)
	}
}

func projectOf(job *buildgate.Job) (p project) {
	manifests := kit.Paths(job, func(f buildgate.File) bool {
		if !isManifest(f.Path) || strings.Contains("/"+f.Path, "/src/") {
			return false
		}
		pom, hasPom := job.File(path.Join(path.Dir(f.Path), pomFile))
		return !hasPom || pom.Path == f.Path
	})
	if p.manifests = slices.DeleteFunc(slices.Clone(manifests), inSideModule); len(p.manifests) == 0 {
		p.manifests = manifests
	}
	for _, manifest := range p.manifests {
		if f, _ := job.File(manifest); path.Base(manifest) == pomFile {
			p.readPom(job, manifest)
		} else {
			p.readGradle(f)
		}
	}
	return p
}

// pom adds the compiler's settings to what the library reads.
type pom struct {
	maven.Project
	compiler map[string]string
}

// parsePom returns an empty one for a file that is no XML.
func parsePom(content []byte) (parsed pom) {
	decode := func(into any) {
		decoder := xml.NewDecoder(bytes.NewReader([]byte(text.String(content))))
		decoder.CharsetReader, decoder.Entity = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }, xml.HTMLEntity
		_ = decoder.Decode(into) // what could be read counts
	}
	type plugin struct {
		Name    string `xml:"artifactId"`
		Release string `xml:"configuration>release"`
		Source  string `xml:"configuration>source"`
	}
	var build struct {
		Managed []plugin `xml:"build>pluginManagement>plugins>plugin"`
		Plugins []plugin `xml:"build>plugins>plugin"`
	}
	decode(&parsed.Project)
	decode(&build)
	parsed.compiler = map[string]string{}
	for _, p := range append(build.Managed, build.Plugins...) {
		if strings.TrimSpace(p.Name) == "maven-compiler-plugin" {
			parsed.compiler["release"], parsed.compiler["source"] = cmp.Or(p.Release, parsed.compiler["release"]), cmp.Or(p.Source, parsed.compiler["source"])
		}
	}
	return parsed
}

var property = regexp.MustCompile(`\$\{([^}]*)\}`)

func (p *project) readPom(job *buildgate.Job, manifest string) {
	const jdk, maxParents = "25", 16
	read := func(file string) pom {
		f, _ := job.File(file)
		parsed := parsePom(f.Content)
		_ = parsed.MergeProfiles(jdk, maven.OSProfileActivation) // a profile that cannot be decided is left out
		return parsed
	}
	whole := read(manifest)
	for child, file, depth := whole, manifest, 0; child.Parent.ArtifactID != "" && depth < maxParents; depth++ {
		if file = path.Join(path.Dir(file), cmp.Or(string(child.Parent.RelativePath), "..")); path.Ext(file) != ".xml" {
			file = path.Join(file, pomFile)
		}
		named := child.Parent
		if child = read(file); child.ArtifactID != named.ArtifactID {
			p.boms = append(p.boms, maven.Dependency{GroupID: named.GroupID, ArtifactID: named.ArtifactID, Version: named.Version})
			break
		}
		whole.MergeParent(child.Project)
		for setting, value := range child.compiler {
			whole.compiler[setting] = cmp.Or(whole.compiler[setting], value)
		}
	}
	values := map[string]string{}
	for _, one := range whole.Properties.Properties {
		values[one.Name] = one.Value
	}
	for _, setting := range []string{"source", "release"} {
		for _, value := range []string{whole.compiler[setting], values["maven.compiler."+setting], values["maven.compiler.test"+strings.ToUpper(setting[:1])+setting[1:]]} {
			for range maxParents {
				value = property.ReplaceAllStringFunc(value, func(name string) string { return values[name[2:len(name)-1]] })
			}
			p.noteLevel(value, setting == "release", manifest)
		}
	}
	// The library drops a dependency whose version is a property of a parent that is not here. Its bom may still have one.
	for i, d := range whole.Dependencies {
		if m := property.FindStringSubmatch(string(d.Version)); m != nil && values[m[1]] == "" && !strings.HasSuffix(m[1], ".version") {
			whole.Dependencies[i].Version = ""
		}
	}
	_ = whole.Interpolate() // what cannot be filled in is left out
	p.own = append(p.own, string(cmp.Or(whole.GroupID, whole.Parent.GroupID)+":"+whole.ArtifactID))
	for _, d := range whole.DependencyManagement.Dependencies {
		if d.Scope == "import" {
			p.boms = append(p.boms, d)
		} else {
			p.managed = append(p.managed, d)
		}
	}
	for _, d := range whole.Dependencies {
		if d.Scope != "system" {
			p.dependencies = append(p.dependencies, dependency{d, manifest})
		}
	}
	for _, repository := range whole.Repositories {
		p.repositories = append(p.repositories, string(repository.URL))
	}
}

func (p *project) noteLevel(value string, isRelease bool, manifest string) {
	level, _ := strconv.Atoi(strings.TrimPrefix(strings.TrimSpace(value), "1."))
	if level > p.level || level == p.level && level > 0 && isRelease {
		p.level, p.isRelease, p.levelFile = level, isRelease, manifest
	}
}

var (
	gradleComment    = regexp.MustCompile(`(?m)^\s*//.*|(?s:^\s*/\*.*?\*/)`)
	gradleDependency = regexp.MustCompile(`\b(?:api|implementation|compile(?:Only)?|runtime(?:Only)?|test(?:Implementation|Compile(?:Only)?|Runtime(?:Only)?))` +
		`[\s(]+((?:enforcedP|p)latform[\s(]+)?(?:group *[:=] *)?["']([\w.-]+)(?::|["'], *name *[:=] *["'])([\w.-]+)(?:(?::|["'], *version *[:=] *["'])([\w.-]+)["':@])?`)
	gradleLevel = regexp.MustCompile(`\b(sourceCompatibility|release|JavaLanguageVersion\.of)(?:\.set)?[\s(='"]+(?:JavaVersion\.VERSION_)?(?:1[._])?(\d+)`)
)

// readGradle takes only what the script says in so many words.
func (p *project) readGradle(f buildgate.File) {
	script := gradleComment.ReplaceAllString(text.String(f.Content), "")
	for _, m := range gradleDependency.FindAllStringSubmatch(script, -1) {
		if d := (maven.Dependency{GroupID: maven.String(m[2]), ArtifactID: maven.String(m[3]), Version: maven.String(m[4])}); m[1] != "" {
			p.boms = append(p.boms, d)
		} else {
			p.dependencies = append(p.dependencies, dependency{d, f.Path})
		}
	}
	for _, m := range gradleLevel.FindAllStringSubmatch(script, -1) {
		p.noteLevel(m[2], m[1] != "sourceCompatibility", f.Path)
	}
}

// The versions of the language that the image's compiler has.
const oldestLevel, newestLevel = 8, 25

// flags are the compiler's.
func (p project) flags() []string {
	level := strconv.Itoa(max(p.level, oldestLevel))
	switch {
	case p.level == 0 || p.level >= newestLevel:
		return nil
	case p.isRelease:
		return []string{"--release", level, "-Xlint:-options"}
	}
	return []string{"-source", level, "-Xlint:-options"}
}
