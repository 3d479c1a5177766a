namespace Gate.Build;

/// <summary>Plans the default project in each of its forms, so that bare sources never wait for MSBuild.</summary>
internal static class Baker
{
    private const string Root = "/tmp/work";

    public static int Bake()
    {
        var submitted = Directory.CreateTempSubdirectory().FullName;
        File.Copy(Sdk.Own("sample/Submission.csproj"), Path.Join(submitted, "Submission.csproj"));
        File.WriteAllText(Path.Join(submitted, Compile.Inputs.Probe), "");
        Directory.CreateDirectory(Sdk.Own("plans"));
        foreach (var name in new[] { "library", "program", "library-strict", "program-strict" })
        {
            Directory.CreateDirectory(Root);
            foreach (var file in Directory.GetFiles(submitted))
            {
                File.Copy(file, Path.Join(Root, Path.GetFileName(file)));
            }
            var (answer, plan) = BuildHost.Build(new Request
            {
                Root = Root,
                Submitted = submitted,
                Entry = "Submission.csproj",
                SkipCompiler = true,
                WantProgram = true,
                AsProgram = name.StartsWith("program", StringComparison.Ordinal),
                WarningsAsErrors = name.EndsWith("strict", StringComparison.Ordinal),
            });
            if (answer.ExitCode != 0 || answer.Findings.Count > 0)
            {
                return 1;
            }
            File.WriteAllBytes(Sdk.Own($"plans/{name}.json"), plan);
            Directory.SetCurrentDirectory("/");
            Directory.Delete(Root, recursive: true);
        }
        if (!Restores.Bake(BuildHost.RestoreOffline))
        {
            return 1;
        }
        // The resident compiler reaches into Roslyn; an SDK on which that fails must not become an image.
        return Compile.CompilerHost.Warm(1).ExitCode;
    }
}
