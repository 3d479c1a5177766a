namespace Gate.Build;

/// <summary>
/// What NuGet writes for a project that refers to nothing depends only on the project's path and framework. So that is
/// made once with the image, and a build of such a project starts without loading NuGet's restore.
/// </summary>
internal static class Restores
{
    private const string Name = "GateRestored";
    private const string Home = "/tmp/gate-restored";

    private static readonly string[] s_frameworks = ["net8.0", "net9.0", "net10.0"];

    /// <summary>Restores an empty project of each framework, and keeps the results.</summary>
    public static bool Bake(Func<string, bool> restore)
    {
        foreach (var framework in s_frameworks)
        {
            var project = Path.Join(Directory.CreateDirectory(Home).FullName, $"{Name}.csproj");
            File.WriteAllText(project, $"<Project Sdk=\"Microsoft.NET.Sdk\"><PropertyGroup><TargetFramework>{framework}</TargetFramework></PropertyGroup></Project>");
            if (!restore(project))
            {
                return false;
            }
            Directory.CreateDirectory(Kept(framework));
            foreach (var file in Directory.GetFiles(Path.Join(Home, "obj")))
            {
                File.Copy(file, Path.Join(Kept(framework), Path.GetFileName(file)));
            }
            Directory.SetCurrentDirectory("/");
            Directory.Delete(Home, recursive: true);
        }
        return true;
    }

    /// <summary>Gives a project the result for its framework, and returns whether there is one. Its path must need no escapes.</summary>
    public static bool Supply(string project, string? framework)
    {
        if (framework is null || !Directory.Exists(Kept(framework)))
        {
            return false;
        }
        var folder = Path.GetDirectoryName(project)!;
        string Move(string text) => text.Replace(Name, Path.GetFileNameWithoutExtension(project), StringComparison.Ordinal).Replace(Home, folder, StringComparison.Ordinal);
        Directory.CreateDirectory(Path.Join(folder, "obj"));
        foreach (var file in Directory.GetFiles(Kept(framework)))
        {
            File.WriteAllText(Path.Join(folder, "obj", Move(Path.GetFileName(file))), Move(File.ReadAllText(file)));
        }
        return true;
    }

    private static string Kept(string framework) => Sdk.Own($"restored/{framework}");
}
