package clients

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

// shell runs programs in a folder of its own, with the gate's address and token.
type shell struct {
	*testing.T
	dir string
	env []string
}

func (s shell) try(name string, args ...string) (string, error) {
	command := exec.CommandContext(s.Context(), name, args...)
	command.Dir, command.Env = s.dir, append(os.Environ(), s.env...)
	printed, err := command.CombinedOutput()
	return string(printed), err
}

func (s shell) run(name string, args ...string) string {
	s.Helper()
	printed, err := s.try(name, args...)
	if err != nil {
		s.Fatalf("%s %q: %v\n%s", name, args, err, printed)
	}
	return printed
}

func (s shell) write(name, content string) {
	s.Helper()
	must(s.T, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestTheClientsWorkAgainstTheService(t *testing.T) {
	stack := gatetest.Start(t, gatetest.Options{WorkerEnv: gatetest.SmallWorker("GATE_SANDBOX_REUSE=tenant")})
	for name, test := range map[string]func(shell, string){"Python": testPython, "TypeScript": testTypeScript} {
		t.Run(name, func(t *testing.T) {
			env := []string{"GATE_URL=" + stack.URL, "GATE_TOKEN=" + stack.Token, "PYTHONDONTWRITEBYTECODE=1"}
			test(shell{t, t.TempDir(), env}, gatetest.Root(t))
		})
	}
}

// testPython tests what pip installs from a git URL, which is a wheel that it builds. The repository is a copy, so that
// changes which are not committed count too.
func testPython(s shell, root string) {
	repository, site := filepath.Join(s.dir, "repository"), filepath.Join(s.dir, "site")
	must(s.T, os.CopyFS(filepath.Join(repository, "clients", "python"), os.DirFS(filepath.Join(root, "clients", "python"))))
	s.run("git", "init", "--quiet", repository)
	s.run("git", "-C", repository, "add", ".")
	s.run("git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false", "commit", "-m", "Copy")
	installed := s.run("gate-python", "-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir",
		"--disable-pip-version-check", "--target", site, "git+file://"+repository+"#subdirectory=clients/python")
	contains(s.T, installed, "-py3-none-any.whl")

	s.env = append(s.env, "PYTHONPATH="+site+string(os.PathListSeparator)+filepath.Join(root, "examples", "python"))
	s.Log(s.run("gate-python", "-m", "pytest", "--quiet", filepath.Join(root, "clients", "python", "tests")))

	page, err := os.ReadFile(filepath.Join(root, "docs", "clients.md"))
	must(s.T, err)
	var program string
	for _, block := range regexp.MustCompile("(?ms)^```python\n(.*?)^```$").FindAllStringSubmatch(string(page), -1) {
		program += block[1]
	}
	s.write("manual.py", program)
	contains(s.T, s.run("gate-python", "manual.py"), "failed CS0029\n", "2 of 2\n", "['passed', 'failed']\n", "passed after feedback\n")

	// mypy reads the installed package's types only if it has py.typed.
	s.write("wrong.py", "from buildgate import Gate\nGate().build({'file': []})['verdict']\n")
	complaints, _ := s.try("gate-python", "-m", "mypy", "--strict", "--cache-dir", filepath.Join(root, ".gate", "mypy-client"), "manual.py", "wrong.py")
	contains(s.T, complaints, `Extra key "file" for TypedDict "Submission"`, `"verdict" is not a valid TypedDict key`, "Found 2 errors in 1 file")
}

func testTypeScript(s shell, root string) {
	must(s.T, os.Symlink(filepath.Join(root, ".gate", "client_modules"), filepath.Join(s.dir, "node_modules")))
	for _, file := range []string{"clients/typescript/example.ts", "test/clients/testdata/types.ts"} {
		text, err := os.ReadFile(filepath.Join(root, file))
		must(s.T, err)
		s.write(filepath.Base(file), string(text))
	}
	s.write("package.json", `{"type": "module"}`)
	s.run("bash", "-c", `node_modules/.bin/openapi-typescript "$GATE_URL/openapi.json" --output gate.d.ts`)
	s.run("node_modules/.bin/tsc", "--strict", "--skipLibCheck", "--target", "es2022", "--module", "nodenext", "example.ts", "types.ts")
	contains(s.T, s.run("node", "example.js"),
		"failed Cart.cs:1 CS0029\n", "FAILED: 1 error", "passed and fixed CS0029\n", "line 1: failed\nline 2: passed\nline 3: invalid_request\n")
}
