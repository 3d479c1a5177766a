package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/gatetest/nugettest"
)

// publishing returns a source that asks for a password, the settings that name it, and a switch that takes it down.
func publishing(t *testing.T) (source *nugettest.Server, settings []string, down *atomic.Bool) {
	gatetest.SkipShort(t)
	source, down = nugettest.Start(t, true), new(atomic.Bool)
	json, err := os.ReadFile(filepath.Join(gatetest.Packages(t), "Newtonsoft.Json.6.0.8.nupkg"))
	must(t, err)
	source.PublishBytes("Newtonsoft.Json", "6.0.8", json)
	source.Publish("Acme.Json", "1.0.0", nugettest.Needs("Newtonsoft.Json", "6.0.0"))
	source.Publish("Acme.Json", "2.0.0", nugettest.Needs("Newtonsoft.Json", "6.0.8"))
	source.Publish("Acme.Late", "1.0.0", "")
	source.Publish("Acme.Sly", "1.0.0", nugettest.Needs("Other", "1.0.0"))
	source.Before(func(w http.ResponseWriter, r *http.Request) bool {
		if _, password, _ := r.BasicAuth(); password != "hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
		} else if down.Load() {
			w.WriteHeader(http.StatusBadGateway)
		} else {
			return false
		}
		return true
	})
	return source, []string{
		"GATE_FEED_DIR=" + filepath.Join(t.TempDir(), "feed"), "GATE_UPSTREAM_URL=" + source.Index(),
		"GATE_UPSTREAM_ALLOW=Acme.*,Newtonsoft.Json", "GATE_UPSTREAM_CREDENTIALS=ann:hunter2",
	}, down
}

// refersTo writes a program that needs Newtonsoft.Json, and a project with these packages, each NAME@VERSION.
func (u user) refersTo(packages ...string) {
	var items string
	for _, p := range packages {
		name, version, _ := strings.Cut(p, "@")
		items += fmt.Sprintf(`<PackageReference Include="%s" Version="%s" />`, name, version)
	}
	u.write("app/Program.cs", "System.Console.Write(Newtonsoft.Json.JsonConvert.ToString(12));")
	u.write("app/App.csproj", `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework><OutputType>Exe</OutputType>
<NoWarn>NU1701</NoWarn></PropertyGroup><ItemGroup>`+items+"</ItemGroup></Project>")
}

func TestAWorkerFetchesAnAllowedPackageAndKeepsItsCaches_long(t *testing.T) {
	source, settings, down := publishing(t)
	stack := gatetest.Start(t, gatetest.Options{WorkerEnv: gatetest.SmallWorker(append(settings, "GATE_TOOLCHAINS=go,dotnet")...)}) // .NET is not warmed ahead
	u := offline(t).with("GATE_URL="+stack.URL, "GATE_TOKEN="+stack.Token)
	build := func(code int, path string) api.Build {
		t.Helper()
		out, _ := u.gate(code, "build", path, "--format", "json")
		return decode[api.Build](t, out)
	}
	u.write("Lamp.cs", good)
	build(0, "Lamp.cs")

	u.refersTo("Acme.Json@2.0.0")
	if got := build(0, "app"); got.Lane != api.LaneFast || got.Counts.Warnings > 0 {
		t.Errorf("%+v", got)
	}
	if out, _ := u.gate(0, "run", "app"); out != "12" {
		t.Errorf("it printed %q", out)
	}

	u.refersTo("Acme.Json@2.0.0", "Acme.Late@1.0.0")
	down.Store(true)
	if got := build(3, "app"); got.Diagnostics[0].Code != api.CodeSourceDown {
		t.Errorf("%+v", got.Diagnostics)
	}
	down.Store(false)
	if got := build(0, "app"); !got.Evidence.Isolation.Reused || got.Lane != api.LaneFast {
		t.Errorf("it had a new compiler, or the full lane: %+v", got.Evidence)
	}
	u.refersTo("Acme.Json@2.0.0")
	if !build(0, "app").Cached || !build(0, "Lamp.cs").Cached || source.Asked(".nupkg") != 3 {
		t.Errorf("a fetch emptied the cache, or there were %d downloads", source.Asked(".nupkg"))
	}

	u.refersTo("Acme.Gone@1.0.0", "Acme.Sly@1.0.0")
	got := build(1, "app")
	if got.Cause != api.CauseUnavailable {
		t.Errorf("the cause is %s", got.Cause)
	}
	contains(t, fmt.Sprint(got.Diagnostics), "has no package Acme.Gone", "may not fetch Other, which Acme.Sly depends on")

	operator := embedded(t).with(settings[0])
	operator.refersTo("NUnit@2.6.4")
	operator.gate(0, "packages", "add", "app/App.csproj", "--source", gatetest.Packages(t))
	gatetest.Eventually(t, patience, "the worker has the operator's package", func() bool {
		u.refersTo("Acme.Json@2.0.0")
		return !build(0, "app").Cached
	})
	if !build(0, "Lamp.cs").Cached {
		t.Error("the operator's package emptied the cache of a build that has none")
	}
}

func TestAWarmProcessFetchesWithoutShowingTheCredentialsOrStartingAgain_long(t *testing.T) {
	_, settings, _ := publishing(t)
	u := keepingWarm(embedded(t).with(settings...))
	u.refersTo("Acme.Json@2.0.0")
	u.gate(0, "build", "app")
	first := u.processes()
	if args, err := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", first[0])); err != nil || strings.Contains(string(args), "hunter2") {
		t.Errorf("%q, %v", args, err)
	}
	u.write("vendor/Acme.Own.1.0.0.nupkg", string(nugettest.Nupkg("Acme.Own", "1.0.0", "")))
	u.refersTo("Acme.Own@1.0.0")
	u.gate(0, "packages", "add", "app/App.csproj", "--source", "vendor")
	u.refersTo("Acme.Json@1.0.0", "Acme.Own@1.0.0")
	out, _ := u.gate(0, "build", "app")
	contains(t, out, "NU1603") // the source lacks the lowest version that it allows
	if !slices.Equal(u.processes(), first) {
		t.Error("the process was replaced")
	}
}

func TestABuildCanRunAProgramThatAPackageBrings(t *testing.T) {
	u := embedded(t).with("GATE_FEED_DIR=" + filepath.Join(t.TempDir(), "feed"))
	u.write("vendor/Acme.Tools.1.0.0.nupkg", string(nugettest.Nupkg("Acme.Tools", "1.0.0", "",
		"tools/generate", "#!/bin/sh\nexit 0\n", "build/Acme.Tools.targets",
		`<Project><Target Name="Generate" BeforeTargets="CoreCompile"><Exec Command="$(MSBuildThisFileDirectory)../tools/generate" />
<Warning Text="the tool ran" /></Target></Project>`)))
	u.refersTo("Acme.Tools@1.0.0")
	u.write("app/Program.cs", "return 0;")
	u.gate(0, "packages", "add", "app/App.csproj", "--source", "vendor")
	out, _ := u.gate(0, "build", "app")
	contains(t, out, "the tool ran")
}
