using System.Text.Json;
using System.Text.Json.Nodes;

namespace Gate.Compile;

/// <summary>Holds the shared frameworks that a program needs against those that the image has.</summary>
internal static class Runtimes
{
    public static string ConfigOf(string assembly) => Path.ChangeExtension(assembly, ".runtimeconfig.json");

    /// <summary>The first that a runtime configuration names and the image lacks, or null.</summary>
    public static string? Missing(byte[]? config)
    {
        try
        {
            var options = config is null ? null : JsonNode.Parse(config)?["runtimeOptions"];
            var installed = Directory.GetDirectories(Path.Join(Sdk.Root, "shared")).Select(Path.GetFileName);
            return (options?["frameworks"]?.AsArray().AsEnumerable() ?? [options?["framework"]])
                .Select(framework => (string?)framework?["name"]).FirstOrDefault(name => name is not null && !installed.Contains(name));
        }
        catch (Exception e) when (e is JsonException or InvalidOperationException or ArgumentException)
        {
            return null; // build logic wrote it, and the runtime will say what is wrong with it
        }
    }
}
