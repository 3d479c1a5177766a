using System.Diagnostics;
using System.Reflection;
using System.Text.Json;

namespace Gate.Build;

/// <summary>
/// Runs MSBuild's own command line in this process, as <c>dotnet build</c> does. A warm-up on the gate's sample leaves
/// MSBuild, NuGet and the compiler server loaded for the one submission that follows.
/// </summary>
internal static class BuildHost
{
    /// <summary>These only matter for publishing, and would ask for packages that the image does not have.</summary>
    private static readonly string[] s_switchedOff =
    [
        "PublishAot", "PublishTrimmed", "PublishSingleFile", "PublishReadyToRun", "SelfContained", "PublishSelfContained",
        "IsTrimmable", "IsAotCompatible", "EnableTrimAnalyzer", "EnableAotAnalyzer", "EnableSingleFileAnalyzer", "UseAppHost",
        "NuGetAudit", "RequiresAspNetWebAssets",
    ];

    private static readonly string s_scratch = Path.Join(Path.GetTempPath(), "gate");
    private static readonly string s_outputs = Path.Join(s_scratch, $"outputs-{Environment.ProcessId}.txt");
    private static readonly Func<string[], int> s_msbuild = LoadMSBuild();
    private static bool s_warm;

    public static int Serve() => Frames.Serve((request, _) => request.Op == "warm" ? (Warm(request.Rounds), []) : Build(request));

    public static (Answer Answer, byte[] Plan) Build(Request request)
    {
        var answer = new Answer();
        Directory.CreateDirectory(s_scratch);
        Directory.SetCurrentDirectory(Path.GetDirectoryName(Path.Join(request.Root, request.Entry))!);
        if (request.CheckSdk && (answer.ExitCode = ResolveSdk()) != 0)
        {
            answer.SdkMissing = true;
            return (answer, []);
        }

        // It would look for a project SDK in NuGet's default source, whatever the restore is told.
        Environment.SetEnvironmentVariable("MSBUILDDISABLENUGETSDKRESOLVER", "1");
        var recorder = GateLogger.Recorder = new Recorder(request, answer);
        answer.ExitCode = s_msbuild([.. Arguments(request)]);
        if (recorder.Thrown is { } thrown)
        {
            return (Exceptions.Explain(thrown), []);
        }
        recorder.Findings.WriteTo(answer, request.MaxFindings);
        if (answer.ExitCode != 0 && recorder.Plan.Steps.Count == 0)
        {
            return (answer, []);
        }
        answer.PackageCode = (answer.ExitCode == 0 || request.AllErrors) && Packages.BringCode(recorder.Plan);
        var (entry, named) = (Path.Join(request.Root, request.Program ?? request.Entry), request.Program is not null);
        if (answer.ExitCode == 0 && request.WantProgram)
        {
            ProgramFinder.Find(recorder, entry, named);
        }
        if (answer.ExitCode == 0 && request.WantTests)
        {
            new TestFinder(recorder).Find(s_outputs, entry, named);
        }
        return (answer, JsonSerializer.SerializeToUtf8Bytes(recorder.Plan, Json.Default.Plan));
    }

    /// <summary>Restores a project into a folder, from these sources or else NuGet's default one, and from the feed.</summary>
    public static int Restore(string project, string packages, string[] sources)
    {
        string[] properties =
        [
            .. ImageProperties(),
            $"RestorePackagesPath={packages}",
            $"RestoreAdditionalProjectSources={Sdk.Feed}",
            .. sources.Length > 0 ? [$"RestoreSources=\"{string.Join(';', sources)}\""] : Array.Empty<string>(),
        ];
        return s_msbuild([Path.Join(Sdk.Folder, "MSBuild.dll"), "-target:Restore", "-nologo", "-verbosity:quiet", "-terminalLogger:off", .. properties.Select(p => $"-property:{p}"), project]);
    }

    /// <summary>These make a project ask for nothing that the image could do without.</summary>
    private static string[] ImageProperties() =>
    [
        $"CustomAfterMicrosoftCommonTargets={Sdk.Own("Gate.targets")}",
        $"GatePack8={Sdk.PackVersion(8)}",
        $"GatePack9={Sdk.PackVersion(9)}",
        "RuntimeIdentifiers=", // those to publish for
        .. s_switchedOff.Select(name => $"{name}=false"),
    ];

    private static IEnumerable<string> Arguments(Request request)
    {
        string[] properties =
        [
            $"ErrorLog={s_scratch}/compiler.sarif",
            .. ImageProperties(),
            $"RestoreConfigFile={Sdk.Own("NuGet.config")}",
            $"RestoreSources={Sdk.Feed}",
            "RestoreAdditionalProjectSources=",
            // As a fallback folder, the feed is used where it is, with no copy.
            $"RestoreFallbackFolders={Sdk.Feed}",
            // Starting the compiler server pays only if a later compilation uses it.
            $"UseSharedCompilation={s_warm || request.SeveralProjects}",
            .. request.WarningsAsErrors ? ["TreatWarningsAsErrors=true"] : Array.Empty<string>(),
            .. request.AsProgram ? ["OutputType=Exe"] : Array.Empty<string>(),
            .. request.AsLibrary ? ["OutputType=Library"] : Array.Empty<string>(),
            // A library can then be tested as it is: it gets its packages' assemblies and a runtime configuration.
            .. request.WantTests ? ["EnableDynamicLoading=true", $"GateOutputs={s_outputs}"] : Array.Empty<string>(),
            .. request.SkipCompiler ? ["SkipCompilerExecution=true"] : Array.Empty<string>(),
        ];
        return
        [
            Path.Join(Sdk.Folder, "MSBuild.dll"), "-restore", "-nologo", "-verbosity:minimal", "-terminalLogger:off",
            "-consoleLoggerParameters:NoSummary;DisableConsoleColor;ForceNoAlign",
            // One node logs as it goes, so the logger sees each compilation's files as the compiler did.
            "-maxCpuCount:1", "-nodeReuse:false", $"-logger:{typeof(GateLogger).FullName},Gate",
            .. properties.Select(property => $"-property:{property}"),
            Path.Join(request.Root, request.Entry),
        ];
    }

    /// <summary>Lets the dotnet host hold global.json against the installed SDK, which MSBuild alone does not do.</summary>
    private static int ResolveSdk()
    {
        using var process = Process.Start(new ProcessStartInfo(Sdk.Dotnet, ["--version"]))!;
        process.WaitForExit();
        return process.ExitCode;
    }

    private static Answer Warm(int rounds)
    {
        var answer = new Answer();
        s_warm = rounds > 0;
        for (var round = 0; round < rounds && answer.ExitCode == 0; round++)
        {
            var root = Directory.CreateDirectory(Path.Join(s_scratch, $"warm{round}")).FullName;
            foreach (var file in Directory.GetFiles(Sdk.Own("sample")))
            {
                File.Copy(file, Path.Join(root, Path.GetFileName(file)));
            }
            answer = Build(new Request { Root = root, Submitted = Sdk.Own("sample"), Entry = "Submission.csproj" }).Answer;
            Directory.SetCurrentDirectory(s_scratch);
            Directory.Delete(root, recursive: true);
        }
        GC.Collect();
        return answer;
    }

    private static Func<string[], int> LoadMSBuild()
    {
        // What the dotnet command sets before it calls MSBuild.
        Environment.SetEnvironmentVariable("MSBUILD_EXE_PATH", Path.Join(Sdk.Folder, "MSBuild.dll"));
        Environment.SetEnvironmentVariable("MSBuildExtensionsPath", Sdk.Folder + "/");
        Environment.SetEnvironmentVariable("MSBuildSDKsPath", Path.Join(Sdk.Folder, "Sdks"));
        Environment.SetEnvironmentVariable("DOTNET_HOST_PATH", Sdk.Dotnet);
        Environment.SetEnvironmentVariable("MSBUILDFAILONDRIVEENUMERATINGWILDCARD", "1");

        var app = Assembly.Load("MSBuild").GetType("Microsoft.Build.CommandLine.MSBuildApp", throwOnError: true)!;
        // As MSBuild's own server does: keep the SDK's parsed targets from one build to the next.
        app.GetField("s_isServerNode", BindingFlags.NonPublic | BindingFlags.Static)!.SetValue(null, true);
        var execute = app.GetMethod("Execute", [typeof(string[])])!;
        return arguments => Convert.ToInt32(execute.Invoke(null, BindingFlags.DoNotWrapExceptions, null, [arguments], null), null) == 0 ? 0 : 1;
    }
}
