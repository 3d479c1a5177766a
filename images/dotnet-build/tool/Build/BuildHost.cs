using System.Diagnostics;
using System.Reflection;
using System.Text.Json;

namespace Gate.Build;

/// <summary>
/// Runs MSBuild's own command line in this process, as <c>dotnet build</c> does. A warm-up on the gate's sample leaves
/// MSBuild, NuGet and the compiler server loaded for the one submission that follows. Only plans, which run nothing of a
/// submission's, follow each other in one process.
/// </summary>
internal static class BuildHost
{
    /// <summary>These only matter for publishing or support, and most would ask for packages that the image does not have.</summary>
    private static readonly string[] s_switchedOff =
    [
        "PublishAot", "PublishTrimmed", "PublishSingleFile", "PublishReadyToRun", "SelfContained", "PublishSelfContained",
        "IsTrimmable", "IsAotCompatible", "EnableTrimAnalyzer", "EnableAotAnalyzer", "EnableSingleFileAnalyzer", "UseAppHost",
        "NuGetAudit", "RequiresAspNetWebAssets", "CheckEolTargetFramework",
    ];

    private static readonly string s_scratch = Path.Join(Path.GetTempPath(), "gate");
    private static readonly string s_outputs = Path.Join(s_scratch, $"outputs-{Environment.ProcessId}.txt");
    private static readonly Func<string[], int> s_msbuild = LoadMSBuild();
    private static bool s_warm;

    public static int Serve() => Frames.Serve((request, _) => request.Op switch
    {
        "warm" => (Warm(request), []),
        "plan" => BuildAndClear(request),
        _ => Build(request),
    });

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
        var restored = Restores.Supply(Path.Join(request.Root, request.Entry), request.Restored);
        answer.ExitCode = s_msbuild([.. Arguments(request), .. restored ? Array.Empty<string>() : ["-restore"]]);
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

    /// <summary>Restores a project as a build would.</summary>
    public static bool RestoreOffline(string project) =>
        s_msbuild([.. Arguments(new Request { Root = Path.GetDirectoryName(project)!, Entry = Path.GetFileName(project) }), "-target:Restore"]) == 0;

    private static (Answer Answer, byte[] Plan) BuildAndClear(Request request)
    {
        var built = Build(request);
        Directory.SetCurrentDirectory(s_scratch);
        Directory.Delete(request.Root, recursive: true);
        return built;
    }

    /// <summary>These make a project ask for nothing that the image could do without.</summary>
    private static string[] ImageProperties() =>
    [
        $"CustomAfterMicrosoftCommonTargets={Sdk.Own("Gate.targets")}",
        .. Enumerable.Range(6, 4).Select(major => $"GatePack{major}={Sdk.PackVersion(major)}"),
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
            .. request.Framework is { } framework ? [$"GateFramework={framework}", $"BeforeMicrosoftNETSdkTargets={Sdk.Own("Framework.targets")}"] : Array.Empty<string>(),
            .. request.AsProgram ? ["OutputType=Exe"] : Array.Empty<string>(),
            .. request.AsLibrary ? ["OutputType=Library"] : Array.Empty<string>(),
            // A library can then be tested as it is: it gets its packages' assemblies and a runtime configuration.
            .. request.WantTests ? ["EnableDynamicLoading=true", $"GateOutputs={s_outputs}"] : Array.Empty<string>(),
            .. request.SkipCompiler ? ["SkipCompilerExecution=true"] : Array.Empty<string>(),
        ];
        return
        [
            Path.Join(Sdk.Folder, "MSBuild.dll"), "-nologo", "-verbosity:minimal", "-terminalLogger:off",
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

    private static Answer Warm(Request how)
    {
        var answer = new Answer();
        s_warm = how.Rounds > 0 && !how.SkipCompiler;
        for (var round = 0; round < how.Rounds && answer.ExitCode == 0; round++)
        {
            var root = Directory.CreateDirectory(Path.Join(s_scratch, $"warm{round}")).FullName;
            foreach (var file in Directory.GetFiles(Sdk.Own("sample")))
            {
                File.Copy(file, Path.Join(root, Path.GetFileName(file)));
            }
            var request = new Request { Root = root, Submitted = Sdk.Own("sample"), Entry = "Submission.csproj", SkipCompiler = how.SkipCompiler };
            request.Restored = round == 0 ? null : "net10.0";
            answer = BuildAndClear(request).Answer;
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

        // The Exec task takes the first sh on the PATH.
        if (Directory.Exists(Sdk.Own("shell")))
        {
            Environment.SetEnvironmentVariable("PATH", $"{Sdk.Own("shell")}:{Environment.GetEnvironmentVariable("PATH")}");
        }

        var app = Assembly.Load("MSBuild").GetType("Microsoft.Build.CommandLine.MSBuildApp", throwOnError: true)!;
        // As MSBuild's own server does: keep the SDK's parsed targets from one build to the next.
        app.GetField("s_isServerNode", BindingFlags.NonPublic | BindingFlags.Static)!.SetValue(null, true);
        var execute = app.GetMethod("Execute", [typeof(string[])])!;
        return arguments => Convert.ToInt32(execute.Invoke(null, BindingFlags.DoNotWrapExceptions, null, [arguments], null), null) == 0 ? 0 : 1;
    }
}
