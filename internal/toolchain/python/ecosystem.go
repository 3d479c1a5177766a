package python

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"deps.dev/util/pypi"
	"deps.dev/util/semver"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// ecosystem's trees are as `pip install --target` makes them.
var ecosystem = &packages.Ecosystem{
	Name:    "pypi",
	Stock:   packages.StockOf("pytest@9.1.1 numpy@2.5.5 scipy@1.18.1 pandas@3.0.6 sympy@1.14.0 sortedcontainers@2.4.0"),
	Fits:    packages.InRange(semver.PyPI),
	NeedsOf: needsOf, Named: named, Imports: importedNames, Read: readTree,
	NotFound: regexp.MustCompile(`No matching distribution|ResolutionImpossible|HTTP error 404`),
	Failing:  regexp.MustCompile(`(?m)^` + unanswered),
}

func init() { ecosystem.Fetch = fetch } // it refers to the ecosystem

// runnersOwn are always the image's, since the gate's adapter is written for them.
var runnersOwn = []string{"pytest", "pluggy"}

func named(name, version string) (packages.Want, error) {
	if version != "" && !strings.ContainsAny(version[:1], "<>=!~") {
		version = "==" + version
	}
	w, isPlain := wantOf(name + version)
	if !isPlain {
		return w, fmt.Errorf("%q is not a package's name, perhaps with @VERSION", name+version)
	}
	return w, nil
}

var importedModule = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]+))|\b(?:importorskip|import_module|__import__)\(["'](\w+)`)

func importedNames(job *buildgate.Job) (names []string) {
	for _, p := range basics.Sources(job) {
		f, _ := job.File(p)
		for _, m := range importedModule.FindAllSubmatch(f.Content, -1) {
			for dotted := range strings.SplitSeq(string(slices.Concat(m[1:]...)), ",") {
				names = append(names, word.FindString(dotted))
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// unanswered starts what the script prints of each index that gave neither a page nor a 404. pip itself takes that for
// an index without the package.
const unanswered = "An index did not answer"

func fetch(order packages.Order) (packages.Errand, error) {
	errand := packages.Errand{Files: map[string][]byte{"wanted.txt": nil, constraintsFile: nil}}
	for _, f := range order.Files {
		errand.Files[f.Path] = f.Content
	}
	for _, w := range order.Wants {
		file := "wanted.txt"
		if ecosystem.InStock(w) && !strings.Contains(w.Text, "[") { // it is fetched only if another needs it
			file = constraintsFile
		}
		errand.Files[file] = append(errand.Files[file], w.Text+"\n"...)
	}
	var flags string
	if len(order.Sources) == 0 {
		errand.Env, errand.Files["pip.conf"] = userSettings(order.Reach)
	} else {
		flags = sourceFlags(order)
	}
	// A source that Reach stands for has a plain address.
	for i := range 16 {
		flags += fmt.Sprintf(" --trusted-host source-%d.gate", i+1)
	}
	errand.Env = append(errand.Env, "PIP_CONFIG_FILE="+packages.ErrandDir+"/pip.conf")
	errand.Script = fmt.Sprintf(`%s -P /opt/gate/fetch.py install --target %[2]s --only-binary :all: --cert %s --no-cache-dir --no-input --retries 2 \
  --progress-bar off --disable-pip-version-check --no-warn-conflicts --log /tmp/log %s -r wanted.txt -c %s || {
  sed -n '/ 404 /d; s/.*Could not fetch URL [^ ]* /%s: /p' /tmp/log; exit 1; }
cd %[2]s && rm -rf bin pytest _pytest py.py pluggy pytest-*.dist-info pluggy-*.dist-info`,
		interpreter, packages.TreeDir, packages.Certificates, flags, constraintsFile, unanswered)
	return errand, nil
}

// sourceFlags takes a URL for an index, and a folder for one that holds wheels.
func sourceFlags(order packages.Order) (flags string) {
	index := " --index-url "
	for _, source := range order.Sources {
		if !packages.IsURL(source) {
			flags += " --find-links " + order.Reach(source)
			continue
		}
		flags, index = flags+index+packages.Quoted(source), " --extra-index-url "
		if host, isPlain := strings.CutPrefix(source, "http://"); isPlain {
			host, _, _ = strings.Cut(host, "/")
			flags += " --trusted-host " + packages.Quoted(host[strings.LastIndex(host, "@")+1:])
		}
	}
	if index == " --index-url " {
		flags += " --no-index"
	}
	return flags
}

var (
	sourceVariable = regexp.MustCompile(`^(PIP_(INDEX_URL|EXTRA_INDEX_URL|FIND_LINKS|NO_INDEX|TRUSTED_HOST|PRE))$`)
	sourceSetting  = regexp.MustCompile(`(?m)^(index[-_]url|extra[-_]index[-_]url|find[-_]links|no[-_]index|trusted[-_]host|pre) *[=:](.*(?:\r?\n[ \t]+.*)*)`)
	localSource    = regexp.MustCompile(`(^|[\s=])(file://)?/\S+`)
)

// userSettings returns those of pip's variables and settings that say where packages come from, with each folder in reach.
func userSettings(reach func(string) string) (variables []string, file []byte) {
	inReach := func(value string) string {
		return localSource.ReplaceAllStringFunc(value, func(found string) string {
			source := strings.TrimLeft(found, " \t\r\n=")
			return strings.TrimSuffix(found, source) + reach(source)
		})
	}
	if index := cmp.Or(os.Getenv("UV_DEFAULT_INDEX"), os.Getenv("UV_INDEX_URL")); index != "" && os.Getenv("PIP_INDEX_URL") == "" {
		variables = append(variables, "PIP_INDEX_URL="+inReach(index))
	}
	for _, variable := range packages.Inherited(sourceVariable) {
		variables = append(variables, inReach(variable))
	}
	home, _ := os.UserHomeDir() // without one, there are no such files
	config := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	settings := map[string]string{}
	for _, name := range []string{"/etc/pip.conf", filepath.Join(home, ".pip/pip.conf"), filepath.Join(config, "pip/pip.conf"), os.Getenv("PIP_CONFIG_FILE")} {
		content, _ := os.ReadFile(name)
		for _, m := range sourceSetting.FindAllStringSubmatch(string(content), -1) {
			settings[strings.ReplaceAll(m[1], "_", "-")] = m[2]
		}
	}
	file = []byte("[global]\n")
	for name, value := range settings {
		file = fmt.Appendf(file, "%s = %s\n", name, inReach(value))
	}
	return variables, file
}

func readTree(tree fs.FS) (contents packages.Contents, err error) {
	entries, err := fs.ReadDir(tree, ".")
	for _, entry := range entries {
		if described, isPackage := strings.CutSuffix(entry.Name(), ".dist-info"); isPackage {
			at := max(strings.LastIndex(described, "-"), 0)
			contents.Packages = append(contents.Packages, api.Package{Name: pypi.CanonPackageName(described[:at]), Version: described[at+1:]})
		} else if name, _ := moduleOf(entry.Name()); name != "" || entry.IsDir() {
			contents.Provides = append(contents.Provides, cmp.Or(name, entry.Name()))
		}
	}
	return contents, err
}
