package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestDoctorFindsNothingWrongWithAGoodMachine(t *testing.T) {
	out, _ := embedded(t).gate(0, "doctor", "--redis-url", gatetest.Redis(t))
	if strings.Count(out, "ok  ") != 6 {
		t.Errorf("got:\n%s", out)
	}
}

func TestDoctorNamesAStoppedEngine(t *testing.T) {
	out, _ := offline(t).gate(1, "doctor")
	contains(t, out, "FAULT   engine", "no Docker engine answers", "start it", "skipped build")
}

func TestDoctorNamesAMissingImageAndARedisThatEvicts(t *testing.T) {
	u := embedded(t).with("GATE_IMAGE=buildgate/not-there:1")
	url, _ := gatetest.StartRedis(t, "--maxmemory-policy", "allkeys-lru")
	out, _ := u.gate(1, "doctor", "--redis-url", url)
	contains(t, out, "FAULT   image", "gate image build", "FAULT   redis", "noeviction")
}

func TestDoctorNamesAWorkspaceRootThatTheEngineCannotSee(t *testing.T) {
	u := embedded(t)
	// A mount that only this process has, as a worker in a container would.
	script := `mkdir -p "$GATE_WORKSPACE_ROOT" && mount -t tmpfs tmpfs "$GATE_WORKSPACE_ROOT" && exec gate doctor`
	out, _ := u.start(u.command("unshare", "--mount", "--map-root-user", "sh", "-c", script)).exits(1)
	contains(t, out, "FAULT   workspace", "the engine must see GATE_WORKSPACE_ROOT")
}

func TestTheHostBackendNeedsBothOptInsAndNoEngine(t *testing.T) {
	u := embedded(t)
	u.write("Lamp.cs", good)
	_, said := u.gate(3, "build", "Lamp.cs", "--backend", "host", "--allow-unsandboxed")
	contains(t, said, "a Docker engine answers")

	alone := u.with("DOCKER_HOST=unix://"+filepath.Join(u.dir, "no-engine"), "GATE_ALLOW_UNSANDBOXED=true")
	_, said = alone.gate(3, "build", "Lamp.cs", "--backend", "host")
	contains(t, said, "--allow-unsandboxed")
	_, said = alone.gate(3, "build", "Lamp.cs", "--allow-unsandboxed")
	contains(t, said, "no Docker engine answers")
}

func TestTheHostBackendBuildsSaysSoAndClaimsNone_long(t *testing.T) {
	u := embedded(t)
	if runtime.GOOS != "linux" {
		t.Fatal("this test takes its SDK from the image, so it needs Linux")
	}
	sdk := t.TempDir()
	container := strings.TrimSpace(docker(t, "create", "buildgate/dotnet-build:latest"))
	err := exec.CommandContext(t.Context(), "docker", "cp", container+":/usr/share/dotnet/.", sdk).Run()
	docker(t, "rm", container)
	must(t, err)

	u = u.with("DOCKER_HOST=unix://"+filepath.Join(u.dir, "no-engine"), "PATH="+sdk+":"+os.Getenv("PATH"), "HOME="+t.TempDir(), "XDG_CACHE_HOME=", "GATE_BACKEND=host")
	for source, code := range map[string]int{good: 0, broken: 1} {
		u.write("Lamp.cs", source)
		out, said := u.gate(code, "build", "Lamp.cs", "--allow-unsandboxed", "--format", "json")
		contains(t, said, "NO SANDBOX")
		if build := decode[api.Build](t, out); build.Evidence.Isolation.Claim != api.ClaimNone || code == 1 && build.Diagnostics[0].Path != "Lamp.cs" {
			t.Errorf("got %s", out)
		}
	}
}

func TestPackagesAddFillsTheFeedFromAProjectFile(t *testing.T) {
	u := embedded(t)
	u = u.with("GATE_FEED_DIR=" + filepath.Join(u.dir, "feed"))
	u.write("My App.csproj", `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework><PublishAot>true</PublishAot></PropertyGroup>
		<ItemGroup><PackageReference Include="NUnit" Version="2.6.4" /></ItemGroup></Project>`)
	out, _ := u.gate(0, "packages", "add", "My App.csproj", "--source", gatetest.Packages(t))
	contains(t, out, "added NUnit@2.6.4")
	if out, _ = u.gate(0, "packages", "list"); out != "NUnit@2.6.4\n" {
		t.Errorf("got %q", out)
	}
	_, said := u.gate(2, "packages", "add", "NUnit")
	contains(t, said, "NAME@VERSION")
}
