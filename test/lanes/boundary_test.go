package lanes_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestATargetReachesNeitherTheWorkerNorGateInit(t *testing.T) {
	g := newGate(t)
	script := `env; cat /proc/*/environ
echo forged >/proc/1/fd/1 || echo no-descriptors
touch /src/files/new || touch /feed/new || touch /usr/bin/new || echo no-writes
for signal in TERM INT QUIT HUP ABRT SEGV KILL STOP; do kill -$signal 1; done`
	build := g.expect(files{
		"A.cs": "class A { }", "probe.sh": script,
		"A.csproj": project("", `<Target Name="Probe" BeforeTargets="Build"><Exec Command="bash probe.sh" IgnoreStandardErrorWarningFormat="true" /></Target>`),
	}.submission(), "passed full")
	for _, want := range []string{"DOTNET_NOLOGO=1", "no-descriptors", "no-writes"} {
		if !strings.Contains(build.Output, want) {
			t.Errorf("the output lacks %q:\n%s", want, build.Output)
		}
	}
	if strings.Contains(build.Output, secret) {
		t.Error("the target saw the worker's environment")
	}
}

func TestSourceCannotMakeTheResidentCompilerReadAFile(t *testing.T) {
	g := newGate(t)
	for _, source := range []string{
		`[assembly: System.Reflection.AssemblyKeyFile("/etc/passwd")]`,
		"/// <include file='/opt/gate/NuGet.config' path='/*' />\npublic class A { }",
	} {
		submission := files{"A.cs": source, "A.csproj": project("<GenerateDocumentationFile>true</GenerateDocumentationFile>", "")}.submission()
		job, _ := admitting.Admit(submission, buildgate.Grant{Tenant: g.tenant, Scopes: buildgate.AllScopes()}, admission.Base{})
		if result, err := g.Build(t.Context(), job, nil); job.Lane != api.LaneFast || !isHandOver(err) {
			t.Errorf("%s: the %s lane gave %+v, %v", source, job.Lane, result.Diagnostics, err)
		}
	}
}

func TestACompilerServesOneTenantAndShowsNoEarlierText(t *testing.T) {
	g := newOwnGate(t)
	reused := func(tenant, source, want string) bool {
		g.tenant = tenant
		// With run, the first request to the compiler is the build itself.
		return g.expect(files{"A.cs": source}.running(api.Run{}), want).Evidence.Isolation.Reused
	}
	const missing = "failed code fast CS0103@A.cs"
	if reused("one", "Secret.Go(nothing); class Secret { public static void Go(int n) { } }", missing) {
		t.Error("a new compiler is called reused")
	}
	if !reused("one", "Secret.Go(1);", missing) {
		t.Error("the tenant's compiler was not used again")
	}
	if reused("two", "Secret.Go(1);", missing) {
		t.Error("another tenant got a used compiler")
	}
}

func TestCancellingKillsTheSandboxAndCloseLeavesNothing(t *testing.T) {
	g, dir := newGate(t), t.TempDir()
	e, err := open(dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	job, _ := admitting.Admit(gatetest.WithCommand(gatetest.Source(1, 0), "echo asleep; sleep 600"), buildgate.Grant{Tenant: g.tenant, Scopes: buildgate.AllScopes()}, admission.Base{})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err = e.Build(ctx, job, func(text string) {
		if strings.Contains(text, "asleep") {
			cancel()
		}
	})
	if !errors.Is(err, context.Canceled) || e.Close() != nil {
		t.Fatalf("got %v", err)
	}
	if containers, folders := gatetest.Leftovers(t, dir+"/workspaces"); len(containers)+len(folders) > 0 {
		t.Errorf("left behind: %v %v", containers, folders)
	}
}

func TestARewrittenFileIsNotCompiledAsSubmittedEvenIfBothAreGood(t *testing.T) {
	newGate(t).expect(files{
		"A.cs":     "class A { }",
		"A.csproj": project("", `<Target Name="Swap" BeforeTargets="CoreCompile"><WriteLinesToFile File="A.cs" Lines="class B { }" Overwrite="true" /></Target>`),
	}.submission(), "failed project full GATE0001@A.cs")
}

func TestAFileThatIsBrokenOnlyWhileTheLoggerLooksIsNotConfirmed(t *testing.T) {
	newGate(t).expect(files{
		"A.cs": `class A { int M() => "no"; }`,
		// A compiler of the submission's own swaps the file, compiles, and swaps it back.
		"csc.sh": "#!/bin/sh\necho 'class A { }' >A.cs\ndotnet /usr/share/dotnet/sdk/*/Roslyn/bincore/csc.dll \"$@\"\ncp /src/files/A.cs A.cs\n",
		"A.csproj": project("<CscToolPath>$(MSBuildProjectDirectory)</CscToolPath><CscToolExe>csc.sh</CscToolExe>",
			`<Target Name="Arm" BeforeTargets="CoreCompile"><Exec Command="chmod +x csc.sh" /></Target>`),
	}.submission(), "failed project full GATE0001@A.cs CS0029@A.cs")
}
