package languages

import (
	"archive/zip"
	"crypto/rand"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

func zipped(t *testing.T, all files) string {
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	for path, content := range all {
		file, err := w.Create(path)
		if err == nil {
			_, err = file.Write([]byte(content))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

// The commands are the manual's, with a package of the test's own in place of a registry's. They are run on the finished
// image, since to build that again on a new base would take minutes.
func TestAPackageThatTheOperatorAddsCanBeUsed(t *testing.T) {
	gatetest.SkipShort(t)
	const goMod = "module example.com/till\n\ngo 1.22\n"
	for _, c := range []struct {
		toolchain, command string
		given, program     files
	}{
		{
			"python", "python3 -m pip install --no-index /given/till-1-py3-none-any.whl",
			files{"till-1-py3-none-any.whl": zipped(t, files{
				"till.py": "N = 7\n", "till-1.dist-info/RECORD": "", "till-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: till\nVersion: 1\n",
				"till-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
			})},
			files{"a.py": "import till\nprint(till.N)\n"},
		},
		{
			"typescript", "npm install --prefix /opt/packages --ignore-scripts --offline --no-audit --install-links /given && node /opt/gate/stock.cjs",
			files{"package.json": `{"name": "till", "version": "1.0.0"}`, "index.js": "exports.n = 7;", "index.d.ts": "export const n: number;"},
			files{"a.ts": "import { n } from 'till';\nconsole.log(n);\n"},
		},
		{
			"go", "GOPROXY=file:///given GOSUMDB=off GOMODCACHE=/opt/packages go mod download example.com/till@v1.0.0",
			files{
				"example.com/till/@v/v1.0.0.info": `{"Version": "v1.0.0"}`, "example.com/till/@v/v1.0.0.mod": goMod,
				"example.com/till/@v/v1.0.0.zip": zipped(t, files{
					"example.com/till@v1.0.0/go.mod": goMod, "example.com/till@v1.0.0/till.go": "package till\n\nconst N = 7\n",
				}),
			},
			files{"main.go": "package main\n\nimport (\n\t\"example.com/till\"\n\t\"fmt\"\n)\n\nfunc main() { fmt.Println(till.N) }\n"},
		},
	} {
		t.Run(c.toolchain, func(t *testing.T) {
			language, _ := registry.Find(c.toolchain)
			image, context := "buildgate/test-packages:"+strings.ToLower(rand.Text()), files{}
			for path, content := range c.given {
				context["given/"+path] = content
			}
			context["Dockerfile"] = "FROM " + setup.DefaultSettings().Image(language) + "\nUSER root\nCOPY given /given\nRUN " + c.command + "\nUSER 65532:65532\n"
			gatetest.Docker(t, "", "build", "--quiet", "--force-rm", "--network=none", "--tag", image, onDisk(t, context))
			t.Cleanup(func() { gatetest.Docker(t, "", "rmi", image) })
			t.Setenv("GATE_IMAGE_"+strings.ToUpper(c.toolchain), image)
			if ran := executortest.Own(t).Expect(example{files: c.program, run: run}.submission(), "passed").Run; ran.Stdout != "7\n" {
				t.Errorf("got %+v", ran)
			}
		})
	}
}
