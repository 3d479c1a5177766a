// Package install_test installs gate as a user would, and uses it away from the checkout.
package install_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

const module = "github.com/buildgate/buildgate"

// sh runs a script in dir, with its arguments as $1 and on.
func sh(t *testing.T, dir, script string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", append([]string{"-euo", "pipefail", "-c", script, "bash"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GATE_URL=")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// use makes an image of its own with the installed binary, and gets both verdicts, under a umask that hides all.
func use(t *testing.T, gate, version string) {
	image := "buildgate/install-test:" + strings.ToLower(filepath.Base(filepath.Dir(t.TempDir())))
	t.Cleanup(func() { _ = exec.Command("docker", "rmi", "--no-prune", image).Run() })
	said := sh(t, t.TempDir(), `umask 077; export GATE_IMAGE=$2 GATE_WORKSPACE_ROOT=$PWD/workspaces GATE_FEED_DIR=$PWD/feed
		"$1" --version
		"$1" image build >/dev/null 2>&1
		echo 'class Good { }' >Good.cs; echo 'class Bad { int n = ""; }' >Bad.cs
		"$1" build Good.cs
		"$1" build Bad.cs || echo "exit $?"`, gate, image)
	for _, want := range []string{"gate " + version, "PASSED", "Bad.cs:1:21: error CS0029", "exit 1"} {
		if !strings.Contains(said, want) || strings.Contains(said, "WARN") {
			t.Errorf("want %q, and no warning, in:\n%s", want, said)
		}
	}
}

func TestGoInstallFromAGitURL_long(t *testing.T) {
	gatetest.SkipShort(t)
	dir := t.TempDir()
	// A repository of the files as they are now. Only it is fetched: its dependencies come from the module cache.
	commit := sh(t, gatetest.Root(t), `mkdir "$1/repo"
		git ls-files --cached --others --exclude-standard | while read -r f; do [ ! -e "$f" ] || echo "$f"; done | tar -c -T - | tar -x -C "$1/repo"
		cd "$1/repo"; git init -q -b main; git add -A; git -c user.name=test -c user.email=test@example.invalid commit -qm snapshot; git rev-parse HEAD`, dir)
	sh(t, dir, `cache=$(go env GOMODCACHE)
		trap 'rm -rf "$cache/$2"@*"${3:0:12}" "$cache/cache/download/$2"/@v/*"${3:0:12}".*' EXIT
		export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$1/repo.insteadOf" GIT_CONFIG_VALUE_0="https://$2"
		GOBIN=$1 GOFLAGS=-modcacherw GONOPROXY=$2 GOPROXY=file://$cache/cache/download GOSUMDB=off go install "$2/cmd/gate@$3"`, dir, module, commit)
	use(t, filepath.Join(dir, "gate"), "v0.0.0-")
}

func TestTheReleaseArchive_long(t *testing.T) {
	gatetest.SkipShort(t)
	dir := t.TempDir()
	sh(t, gatetest.Root(t), `scripts/dist.sh v1.2.3 "$1" "$2"`, dir, runtime.GOOS+"/"+runtime.GOARCH)
	folder := sh(t, dir, `{ sha256sum -c SHA256SUMS || shasum -a 256 -c SHA256SUMS; } >/dev/null 2>&1; tar -xzf ./*.tar.gz; ls -d buildgate_*/`)
	use(t, filepath.Join(dir, folder, "gate"), "v1.2.3")
}
