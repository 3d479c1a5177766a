using System.Text.Json;

namespace Gate.Build;

/// <summary>Reads what NuGet restored.</summary>
internal static class Packages
{
    private static readonly string[] s_codeFolders = ["build", "buildTransitive", "buildMultiTargeting", "buildCrossTargeting", "analyzers", "contentFiles"];

    /// <summary>Whether any package has targets, analyzers, generators or sources. If that cannot be read, it may.</summary>
    public static bool BringCode(Plan plan) => plan.Steps.Select(step => step.Project).Distinct().Any(project =>
    {
        try
        {
            using var assets = JsonDocument.Parse(File.ReadAllBytes(Path.Join(Path.GetDirectoryName(project), "obj/project.assets.json")));
            return assets.RootElement.GetProperty("libraries").EnumerateObject().Any(library =>
                library.Value.TryGetProperty("files", out var files)
                && files.EnumerateArray().Any(file => s_codeFolders.Contains(file.GetString()!.Split('/')[0], StringComparer.OrdinalIgnoreCase)));
        }
        catch (Exception e) when (e is IOException or JsonException or KeyNotFoundException or InvalidOperationException)
        {
            return true;
        }
    });
}
