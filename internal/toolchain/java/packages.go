package java

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/maven"
	"deps.dev/util/semver"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// ecosystem's trees are folders of jars, each named GROUP@ARTIFACT@VERSION@CLASSIFIER.jar.
var ecosystem = &packages.Ecosystem{
	Name: "maven",
	Stock: packages.StockOf(`junit:junit@4.13.2 org.junit.jupiter:junit-jupiter@5.9.2 org.hamcrest:hamcrest@2.2 org.assertj:assertj-core@3.14.0
		org.mockito:mockito-core@2.23.0 org.javatuples:javatuples@1.2`),
	StockImports: strings.Fields("org.hamcrest org.assertj.core.api org.mockito org.javatuples"),
	Fits:         fits, NeedsOf: needsOf, Named: named, Imports: importedPackages, Read: readTree,
	NotFound: regexp.MustCompile(`Could not find (artifact|metadata)|No versions available`),
	Failing:  regexp.MustCompile(`Could not transfer`),
}

func init() { ecosystem.Fetch = fetch } // it refers to the ecosystem

// fits takes a plain version for that very one, as Maven does for a project's own dependency.
func fits(version, wanted string) bool {
	if strings.ContainsAny(wanted, "[(") {
		return packages.InRange(semver.Maven)(version, wanted)
	}
	return wanted == "" || version == wanted
}

var (
	// runnersGroup matches the groups that are always the image's, since the gate's adapter is written for those.
	runnersGroup = regexp.MustCompile(`^(junit|org\.junit(\.(jupiter|platform|vintage))?)$`)
	plainJar     = regexp.MustCompile(`^[\w.-]+:[\w.-]+:\w+:[\w.-]*:[\w.,+()\[\]-]+$`)
	plainName    = regexp.MustCompile(`^[\w.*-]+:[\w.*-]+$`)
)

// orderFile has the lines for the image's Fetch.java that are about no single dependency.
const orderFile = "order.txt"

func coordinates(d maven.Dependency, extension string) (string, bool) {
	if d.Type == "test-jar" {
		d.Classifier = "tests"
	}
	text := fmt.Sprintf("%s:%s:%s:%s", d.Name(), extension, d.Classifier, cmp.Or(strings.ReplaceAll(string(d.Version), " ", ""), "RELEASE"))
	return text, plainJar.MatchString(text) && !runnersGroup.MatchString(string(d.GroupID))
}

func needsOf(job *buildgate.Job) (needs packages.Needs) {
	p := projectOf(job)
	var order []byte
	needsBoms := false
	for _, d := range p.dependencies {
		if i := slices.IndexFunc(p.managed, func(m maven.Dependency) bool { return m.Name() == d.Name() }); i >= 0 {
			d.Version = cmp.Or(d.Version, p.managed[i].Version)
		}
		extension := map[maven.String]string{"pom": "pom"}[d.Type]
		text, isPlain := coordinates(d.Dependency, cmp.Or(extension, "jar"))
		if !isPlain || slices.Contains(p.own, d.Name()) || slices.ContainsFunc(needs.Wants, func(w packages.Want) bool { return strings.HasPrefix(w.Text+" ", text+" ") }) {
			continue
		}
		for _, excluded := range d.Exclusions {
			if name := string(excluded.GroupID + ":" + excluded.ArtifactID); plainName.MatchString(name) {
				text += " " + name
			}
		}
		needsBoms = needsBoms || d.Version == ""
		needs.Wants = append(needs.Wants, packages.Want{Name: d.Name(), Range: string(d.Version), Text: text, Path: d.manifest})
	}
	for _, d := range p.managed {
		if text, isPlain := coordinates(d, "jar"); isPlain && d.Version != "" {
			order = fmt.Appendln(order, "managed", text)
		}
	}
	for _, d := range p.boms {
		if text, isPlain := coordinates(d, "pom"); isPlain && needsBoms {
			order = fmt.Appendln(order, "bom", text)
		}
	}
	needs.Files = []buildgate.File{{Path: orderFile, Content: order}, {Path: "repositories", Content: []byte(strings.Join(p.repositories, " "))}}
	return needs
}

func named(name, version string) (packages.Want, error) {
	if parts := strings.Split(name, ":"); len(parts) == 3 && version == "" {
		name, version = parts[0]+":"+parts[1], parts[2]
	}
	text := name + ":jar::" + cmp.Or(version, "RELEASE")
	if !plainJar.MatchString(text) {
		return packages.Want{}, fmt.Errorf("%q is not GROUP:ARTIFACT, perhaps with @VERSION", name)
	}
	return packages.Want{Name: name, Range: version, Text: text}, nil
}

var importedPackage = regexp.MustCompile(`\bimport\s+(?:static\s+)?((?:[a-z_]\w*\.)+)`)

func importedPackages(job *buildgate.Job) (names []string) {
	for _, p := range basics.Sources(job) {
		f, _ := job.File(p)
		for _, m := range importedPackage.FindAllSubmatch(f.Content, -1) {
			names = append(names, strings.TrimSuffix(string(m[1]), "."))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func fetch(order packages.Order) (packages.Errand, error) {
	given := map[string][]byte{}
	for _, f := range order.Files {
		given[f.Path] = f.Content
	}
	sources, lines := order.Sources, []byte(nil)
	if len(sources) == 0 {
		sources = userSources(slices.DeleteFunc(strings.Fields(string(given["repositories"])), func(source string) bool {
			return !strings.HasPrefix(source, "https://")
		}))
	}
	for _, source := range sources {
		if source != central {
			source = "source " + order.Reach(source)
		}
		lines = fmt.Appendln(lines, source)
	}
	lines = append(lines, given[orderFile]...)
	for _, w := range order.Wants {
		if !ecosystem.InStock(w) {
			lines = fmt.Appendln(lines, "want", w.Text)
		}
	}
	return packages.Errand{
		Files: map[string][]byte{orderFile: lines},
		Script: "/opt/gate/jdk/bin/java -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dorg.slf4j.simpleLogger.defaultLogLevel=error -cp '/opt/maven/lib/*' " +
			"/opt/gate/Fetch.java " + orderFile + " " + packages.TreeDir,
	}, nil
}

// central stands for Maven's default source.
const central = "central"

var environmentValue = regexp.MustCompile(`\$\{env\.(\w+)\}`)

// userSources returns what the user's Maven has kept, and then the sources that its settings and the project name.
func userSources(projects []string) []string {
	type source struct {
		ID       string `xml:"id"`
		URL      string `xml:"url"`
		MirrorOf string `xml:"mirrorOf"`
		User     string `xml:"username"`
		Password string `xml:"password"`
	}
	var settings struct {
		Local    string   `xml:"localRepository"`
		Mirrors  []source `xml:"mirrors>mirror"`
		Servers  []source `xml:"servers>server"`
		Active   []string `xml:"activeProfiles>activeProfile"`
		Profiles []struct {
			ID           string   `xml:"id"`
			ByDefault    bool     `xml:"activation>activeByDefault"`
			Repositories []source `xml:"repositories>repository"`
		} `xml:"profiles>profile"`
	}
	home, _ := os.UserHomeDir() // without one, there are no settings
	content, _ := os.ReadFile(filepath.Join(home, ".m2", "settings.xml"))
	_ = xml.Unmarshal(content, &settings) // what could be read counts
	fill := func(value string) string {
		value = strings.ReplaceAll(strings.TrimSpace(value), "${user.home}", home)
		return environmentValue.ReplaceAllStringFunc(value, func(name string) string { return os.Getenv(name[len("${env.") : len(name)-1]) })
	}
	withCredentials := func(s source) string {
		address, err := url.Parse(fill(s.URL))
		i := slices.IndexFunc(settings.Servers, func(server source) bool { return server.ID == s.ID })
		if err != nil || i < 0 {
			return fill(s.URL)
		}
		address.User = url.UserPassword(fill(settings.Servers[i].User), fill(settings.Servers[i].Password))
		return address.String()
	}
	sources, usual := []string{cmp.Or(fill(settings.Local), filepath.Join(home, ".m2", "repository"))}, central
	for _, profile := range settings.Profiles {
		for _, repository := range profile.Repositories {
			if profile.ByDefault || slices.Contains(settings.Active, profile.ID) {
				sources = append(sources, withCredentials(repository))
			}
		}
	}
	for _, mirror := range slices.Backward(settings.Mirrors) {
		of := strings.Split(strings.ReplaceAll(mirror.MirrorOf, " ", ""), ",")
		if isAll := slices.Contains(of, "*") || slices.Contains(of, "external:*"); isAll && !slices.Contains(of, "!central") {
			usual, projects = withCredentials(mirror), nil
		} else if slices.Contains(of, central) {
			usual = withCredentials(mirror)
		}
	}
	return slices.Concat(sources, []string{usual}, projects)
}

func readTree(tree fs.FS) (contents packages.Contents, err error) {
	names, err := fs.Glob(tree, "*@*@*@*.jar")
	for _, name := range names {
		parts := strings.Split(name, "@")
		contents.Packages = append(contents.Packages, api.Package{Name: parts[0] + ":" + parts[1], Version: parts[2]})
		content, err := fs.ReadFile(tree, name)
		if err != nil {
			return contents, err
		}
		jar, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
		if err != nil {
			return contents, fmt.Errorf("%s: %w", name, packages.ErrFailed)
		}
		for _, f := range jar.File {
			if path.Ext(f.Name) == ".class" && !strings.HasPrefix(f.Name, "META-INF/") {
				contents.Provides = append(contents.Provides, strings.ReplaceAll(path.Dir(f.Name), "/", "."))
			}
		}
	}
	contents.Provides = slices.Compact(slices.Sorted(slices.Values(contents.Provides)))
	return contents, err
}
