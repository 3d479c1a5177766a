package languages

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// source is a registry of the test's own, with two versions of the package till.
type source struct {
	// serves returns its files by their paths, given its address.
	serves func(t *testing.T, address string) files
	// project prints the major version of till, and asks for a package of that name and version.
	project func(name, major string) files
}

func tarred(t *testing.T, all files) string {
	var archive strings.Builder
	packed := gzip.NewWriter(&archive)
	w := tar.NewWriter(packed)
	var err error
	for _, path := range slices.Sorted(maps.Keys(all)) {
		err = errors.Join(err, w.WriteHeader(&tar.Header{Name: path, Size: int64(len(all[path])), Mode: 0o644}))
		_, _ = w.Write([]byte(all[path]))
	}
	if err := errors.Join(err, w.Close(), packed.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

func wheel(t *testing.T, name, major, requires string) string {
	about := name + "-" + major + ".0.0.dist-info/"
	return zipped(t, files{
		name + ".py": "N = " + major + "\n", about + "RECORD": "", about + "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		about + "METADATA": "Metadata-Version: 2.1\nName: " + name + "\nVersion: " + major + ".0.0\n" + requires,
	})
}

var majors = []string{"1", "2"}

var sources = map[string]source{
	"python": {
		func(t *testing.T, _ string) files {
			all := files{}
			for _, major := range majors {
				name := "till-" + major + ".0.0-py3-none-any.whl"
				all["/till/"] += `<a href="/` + name + `">` + name + "</a>"
				all["/"+name] = wheel(t, "till", major, "")
			}
			return all
		},
		func(name, major string) files {
			return files{"requirements.txt": name + "==" + major + ".0.0\n", "a.py": "import " + name + "\nprint(" + name + ".N)\n"}
		},
	},
	"typescript": {
		func(t *testing.T, address string) files {
			all, versions := files{}, map[string]any{}
			for _, major := range majors {
				version := major + ".0.0"
				// If the script ran, the package would print something else.
				manifest := `{"name": "till", "version": "` + version + `", "scripts": {"postinstall": "echo exports.n=0 >index.js"}}`
				all["/till-"+version+".tgz"] = tarred(t, files{
					"package/package.json": manifest, "package/index.js": "exports.n = " + major, "package/index.d.ts": "export const n: number;",
				})
				versions[version] = map[string]any{"name": "till", "version": version, "hasInstallScript": true, "dist": map[string]any{"tarball": address + "/till-" + version + ".tgz"}}
			}
			described, _ := json.Marshal(map[string]any{"name": "till", "dist-tags": map[string]any{"latest": "2.0.0"}, "versions": versions})
			all["/till"] = string(described)
			return all
		},
		func(name, major string) files {
			return files{
				"package.json":      `{"dependencies": {"` + name + `": "*"}}`,
				"package-lock.json": `{"lockfileVersion": 3, "packages": {"node_modules/` + name + `": {"version": "` + major + `.0.0"}}}`,
				"a.ts":              "import {n} from '" + name + "';\nconsole.log(n.toFixed());\n",
			}
		},
	},
	"go": {
		func(t *testing.T, _ string) files {
			all := files{}
			for _, major := range majors {
				const manifest = "module x.test/till\n\ngo 1.22\n"
				version := "v0." + major + ".0"
				at, in := "/x.test/till/@v/"+version, "x.test/till@"+version
				all[at+".info"], all[at+".mod"] = `{"Version": "`+version+`"}`, manifest
				all[at+".zip"] = zipped(t, files{in + "/go.mod": manifest, in + "/till.go": "package till\n\nconst N = " + major + "\n"})
			}
			return all
		},
		func(name, major string) files {
			return files{
				"go.mod":  "module m\n\ngo 1.22\n\nrequire x.test/" + name + " v0." + major + ".0\n",
				"main.go": "package main\n\nimport (\n\t\"fmt\"\n\n\t\"x.test/" + name + "\"\n)\n\nfunc main() { fmt.Println(" + name + ".N) }\n",
			}
		},
	},
	"java": {
		func(t *testing.T, _ string) files {
			all := files{}
			for _, major := range majors {
				at := "/org/x/till/" + major + "/till-" + major
				all[at+".pom"] = "<project><modelVersion>4.0.0</modelVersion><groupId>org.x</groupId><artifactId>till</artifactId><version>" + major + "</version></project>"
				all[at+".jar"] = zipped(t, files{"org/x/till/Till.class": emptyClass, "till.txt": major + "\n"})
			}
			return all
		},
		func(name, major string) files {
			return files{
				"pom.xml": "<project><dependencies><dependency><groupId>org.x</groupId><artifactId>" + name + "</artifactId><version>" + major + "</version></dependency></dependencies></project>",
				"A.java":  "import org.x." + name + ".Till;\nclass A { void main() throws Exception { Till.class.getResourceAsStream(\"/till.txt\").transferTo(System.out); } }",
			}
		},
	},
}

// emptyClass is the class file of `public class org.x.till.Till`, with no member.
const emptyClass = "\xca\xfe\xba\xbe\x00\x00\x00\x34\x00\x05\x07\x00\x02\x01\x00\x0forg/x/till/Till\x07\x00\x04\x01\x00\x10java/lang/Object" +
	"\x00\x21\x00\x01\x00\x03\x00\x00\x00\x00\x00\x00\x00\x00"

// serve asks for a password. It fails for a package named failing, and never answers for one named slow.
func serve(t *testing.T, content func(*testing.T, string) files) (address string) {
	var all atomic.Pointer[files]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, found := (*all.Load())[r.URL.Path]
		switch _, password, _ := r.BasicAuth(); {
		case password != "hunter2":
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		case strings.Contains(r.URL.Path, "failing"):
			w.WriteHeader(http.StatusInternalServerError)
		case strings.Contains(r.URL.Path, "slow"):
			<-r.Context().Done()
		case !found:
			w.WriteHeader(http.StatusNotFound)
		default:
			if strings.HasPrefix(body, "<a ") {
				w.Header().Set("Content-Type", "text/html")
			}
			_, _ = fmt.Fprint(w, body)
		}
	}))
	t.Cleanup(server.Close)
	all.Store(new(content(t, server.URL)))
	return server.URL
}

func addFrom(g executortest.Gate, address string, project files) (string, error) {
	job := g.Admit(project.Submission())
	language, _ := registry.Find(job.Toolchain)
	var said strings.Builder
	request := packages.Request{Job: job, Sources: []string{strings.Replace(address, "//", "//ann:hunter2@", 1)}, Messages: &said}
	_, err := g.Executor.Feed(language).Add(g.Context(), request)
	return said.String(), err
}

func wantVersion(g executortest.Gate, project files, major string) {
	g.Helper()
	if ran := g.Expect(example{files: project, run: run}.submission(), "passed").Run; ran.Stdout != major+"\n" {
		g.Errorf("got %+v, want %s", ran, major)
	}
}

func wantUnavailable(g executortest.Gate, project files, says string) {
	g.Helper()
	result := g.Build(project.Submission())
	if result.Cause != api.CauseUnavailable || !strings.Contains(executortest.Said(result), says) || result.Counts.Errors != 1 {
		g.Errorf("want one error that says %q, got %s: %+v", says, result.Cause, result.Diagnostics)
	}
}

func TestEachEcosystemFetchesWhatAProjectNeeds_long(t *testing.T) {
	for name, s := range sources {
		t.Run(name, func(t *testing.T) {
			language, _ := registry.Find(name)
			address, setting := serve(t, s.serves), "GATE_UPSTREAM_"+strings.ToUpper(language.Packages.Name)
			g := executortest.Own(t)
			wantUnavailable(g, s.project("till", "1"), "gate packages add PATH")
			if said, err := addFrom(g, address, s.project("till", "1")); err != nil {
				t.Fatalf("%v: %s", err, said)
			}
			wantVersion(g, s.project("till", "1"), "1")
			if name == "typescript" { // an error that is excused must not cost the program its packages
				wantVersion(g, plus(s.project("till", "1"), files{"benchmarks/b.js": "require('absent-x');\n"}), "1")
			}
			wantUnavailable(g, s.project("till", "2"), "gate packages add PATH")

			t.Setenv(setting+"_URL", address)
			t.Setenv(setting+"_CREDENTIALS", "ann:hunter2")
			t.Setenv(setting+"_ALLOW", "*till,*absent,*failing,*slow")
			t.Setenv("GATE_UPSTREAM_TIMEOUT", "5m")
			g = executortest.Own(t)
			for _, major := range majors {
				wantVersion(g, s.project("till", major), major)
			}
			wantUnavailable(g, s.project("absent", "1"), "source lacks")
			wantUnavailable(g, s.project("other", "1"), "does not allow")
			wantFault := func(name, says string) {
				_, err := g.Executor.Build(t.Context(), g.Admit(s.project(name, "1").Submission()), nil)
				if fault, is := errors.AsType[*buildgate.Fault](err); !is || fault.Code != api.CodeSourceDown || !strings.Contains(fault.Message, says) {
					t.Errorf("for a source that is %s, got %v", name, err)
				}
			}
			wantFault("failing", "does not answer")
			t.Setenv("GATE_UPSTREAM_TIMEOUT", "3s")
			g = executortest.Own(t)
			wantFault("slow", "took longer")
		})
	}
}

func TestPipBuildsNoPackageThatAWheelNames(t *testing.T) {
	const backend = "import sys\nsys.exit('the backend ran')\n"
	address := serve(t, func(t *testing.T, address string) files {
		const name = "till-1.0.0-py3-none-any.whl"
		return files{
			"/till/": `<a href="/` + name + `">` + name + "</a>", "/" + name: wheel(t, "till", "1", "Requires-Dist: sly @ "+address+"/sly-1.tar.gz\n"),
			"/sly-1.tar.gz": tarred(t, files{
				"sly-1/backend.py": backend, "sly-1/pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = 'backend'\nbackend-path = ['.']\n",
			}),
		}
	})
	said, err := addFrom(executortest.Own(t), address, sources["python"].project("till", "1"))
	if !errors.Is(err, packages.ErrNotFound) || !strings.Contains(said, "would run its code") || strings.Contains(said, "the backend ran") {
		t.Errorf("got %v: %s", err, said)
	}
}
