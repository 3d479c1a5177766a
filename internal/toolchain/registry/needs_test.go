package registry_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	sources "github.com/buildgate/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

type files map[string]string

// job has each file as it is, or as Windows would have saved it.
func (f files) job(onWindows bool) *buildgate.Job {
	job := &buildgate.Job{}
	for _, p := range slices.Sorted(maps.Keys(f)) {
		content := f[p]
		if onWindows {
			content = "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n")
		}
		job.Files = append(job.Files, buildgate.NewFile(p, []byte(content)))
	}
	return job
}

func TestAManifestSaysWhatAProjectNeeds(t *testing.T) {
	const jest = `{"dependencies": {"a": "^1.0.0", "here": "file:here", "git": "github:x/y"}, "devDependencies": {"jest": "^29"}}`
	dependency := func(name, more string) string {
		return "<dependency><groupId>g</groupId><artifactId>" + name + "</artifactId>" + more + "</dependency>"
	}
	for _, c := range []struct {
		toolchain string
		files     files
		want      string
	}{
		{"python", files{"requirements.txt": "A_b>=1 # why\n\n-r x.txt\n-e .\nc==2 \\\n  --hash=sha256:0\nd @ https://x.test/d.zip\npytest\ne; sys_platform == 'win32'\n"}, "a-b>=1 c==2"},
		{"python", files{"requirements-dev.txt": "a\n", "docs/requirements.txt": "b\n", "requirements/test.txt": "c\ncoverage\n"}, "a? c coverage?"},
		{"python", files{
			"pyproject.toml": "[project]\nname = 'me'\ndependencies = ['a>=1']\noptional-dependencies = {fast = ['b', 'me[x]']}\n[dependency-groups]\ntests = ['c', {include-group = 'x'}]\n",
			"uv.lock":        "[[package]]\nname = 'a'\nversion = '1.5'\n[[package]]\nname = 'c'\nversion = '1'\n[[package]]\nname = 'c'\nversion = '2'\n",
		}, "a==1.5 b? c"},
		{"python", files{"pyproject.toml": "[tool.poetry.dependencies]\npython = '^3.9'\na = '^1.2'\nb = {version = '~0.3.1'}\n"}, "a>=1.2,==1.* b>=0.3.1,==0.3.*"},
		{"python", files{"setup.py": "setup(install_requires=[\n 'a>=1', # 'no'\n \"b\"])\n", "setup.cfg": "[options]\ninstall_requires =\n  c\nzip_safe = no\n"}, "c a>=1 b"},
		{"javascript", files{"package.json": jest, "examples/package.json": `{"dependencies": {"b": "1"}}`}, "a^1.0.0 jest^29?"},
		{"javascript", files{"package.json": jest, "package-lock.json": `{"packages": {"node_modules/a": {"version": "1.4.0"}, "node_modules/jest": {"version": "20.0.0"}}}`}, "a1.4.0 jest^29?"},
		{"javascript", files{"package.json": jest, "pnpm-lock.yaml": "importers:\n  .:\n    dependencies:\n      a:\n        version: 1.3.0(b@1)\n"}, "a1.3.0 jest^29?"},
		{"javascript", files{"package.json": jest, "yarn.lock": "#\n\na@^1.0.0:\n  version \"1.2.0\"\n"}, "a1.2.0 jest^29?"},
		{"javascript", files{"package.json": `{"dependencies": {"ui": "*"}}`, "packages/ui/package.json": `{"name": "ui", "dependencies": {"b": "2"}}`}, "b2"},
		{"go", files{
			"go.mod":   "module m\nrequire (\n x.test/a v1.0.0\n x.test/b v1.0.0\n x.test/c v1.0.0\n)\nreplace x.test/b => ./b\nreplace x.test/c => x.test/d v1.1.0\n",
			"b/go.mod": "module x.test/b\nrequire x.test/e v0.1.0\n",
		}, "x.test/av1.0.0 x.test/ev0.1.0 x.test/dv1.1.0"},
		{"go", files{"go.mod": "module m\nrequire x.test/a v1.0.0\n", "vendor/modules.txt": ""}, ""},
		{"java", files{
			"pom.xml": `<?xml version="1.0" encoding="ISO-8859-1"?><project><groupId>g</groupId><artifactId>top</artifactId><properties><v>3</v></properties>` +
				"<dependencyManagement><dependencies>" + dependency("b", "<version>2</version>") + "</dependencies></dependencyManagement></project>",
			"core/pom.xml": "<project><parent><groupId>g</groupId><artifactId>top</artifactId></parent><artifactId>core</artifactId><dependencies>" +
				dependency("a", "<version>${v}</version>") + dependency("b", "") + dependency("top", "<version>1</version>") + "</dependencies></project>",
			"core-benchmarks/pom.xml": "<project><dependencies>" + dependency("jmh", "<version>1</version>") + "</dependencies></project>",
		}, "g:a3 g:b2"},
		{"java", files{"build.gradle": "dependencies {\n implementation 'g:a:1'\n // api 'g:no:1'\n testImplementation(\"g:b\")\n testImplementation 'junit:junit:4.12'\n}\n"}, "g:a1 g:b"},
	} {
		language, _ := registry.Find(c.toolchain)
		for _, onWindows := range []bool{false, true} {
			var got []string
			for _, w := range language.Packages.NeedsOf(c.files.job(onWindows)).Wants {
				got = append(got, w.Name+w.Range+map[bool]string{true: "?"}[w.Optional])
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("%v, saved on Windows %t: got %q, want %q", c.files, onWindows, got, c.want)
			}
		}
	}
}

func TestTheListedStockIsTheImagesOwn(t *testing.T) {
	for _, name := range []string{"python", "javascript", "go"} {
		language, _ := registry.Find(name)
		recipe, err := sources.ImageSources.ReadFile("images/" + language.Image.Folder + "/base.Dockerfile")
		pinned := strings.Fields(strings.NewReplacer("==", "@", `"`, " ").Replace(string(recipe)))
		for _, p := range language.Packages.Stock {
			if !slices.Contains(pinned, p.Name+"@"+p.Version) {
				t.Errorf("%s does not pin %v: %v", language.Image.Folder, p, err)
			}
		}
	}
}
