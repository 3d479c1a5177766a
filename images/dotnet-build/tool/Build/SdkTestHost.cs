using System.Text.Json;
using System.Text.Json.Nodes;

namespace Gate.Build;

/// <summary>
/// Gives the SDK's test host to a project that has none from a package. VSTest falls back to that host by itself, but the
/// runtime then looks for the host's libraries beside the tests.
/// </summary>
internal static class SdkTestHost
{
    private const string Host = "testhost.dll";
    private const string Library = "Gate.TestHost/1.0.0";

    /// <summary>Returns false if the build left no room, or something in the way.</summary>
    public static bool TryAdd(string assembly)
    {
        try
        {
            Add(assembly);
            return true;
        }
        catch (Exception e) when (e is IOException or UnauthorizedAccessException)
        {
            return false;
        }
    }

    private static void Add(string assembly)
    {
        var folder = Path.GetDirectoryName(assembly)!;
        if (File.Exists(Path.Join(folder, Host)))
        {
            return;
        }
        var names = Files();
        foreach (var name in names)
        {
            // An adapter's own copy of one of these may be too old for this host.
            File.Delete(Path.Join(folder, name));
            File.Copy(Path.Join(Sdk.Folder, name), Path.Join(folder, name));
        }
        Declare(Path.ChangeExtension(assembly, ".deps.json"), names);
    }

    private static List<string> Files()
    {
        var manifest = JsonNode.Parse(File.ReadAllBytes(Path.Join(Sdk.Folder, "testhost.deps.json")))!;
        var assets = Libraries(manifest)!.SelectMany(library => library.Value?["runtime"]?.AsObject() ?? []);
        return [.. assets.Select(asset => Path.GetFileName(asset.Key)).Distinct().Where(name => File.Exists(Path.Join(Sdk.Folder, name)))];
    }

    private static JsonObject? Libraries(JsonNode? manifest) =>
        manifest?["targets"]?[manifest["runtimeTarget"]?["name"]?.ToString() ?? ""] as JsonObject;

    /// <summary>The runtime loads only what the manifest lists or, with no manifest, all that is in the folder.</summary>
    private static void Declare(string path, List<string> names)
    {
        try
        {
            var manifest = JsonNode.Parse(File.ReadAllBytes(path));
            if (Libraries(manifest) is { } libraries && manifest?["libraries"] is JsonObject descriptions)
            {
                var assets = new JsonObject(names.Select(name => KeyValuePair.Create<string, JsonNode?>(name, new JsonObject())));
                libraries[Library] = new JsonObject { ["runtime"] = assets };
                descriptions[Library] = new JsonObject { ["type"] = "project", ["serviceable"] = false, ["sha512"] = "" };
                File.WriteAllText(path, manifest.ToJsonString());
            }
        }
        catch (Exception e) when (e is FileNotFoundException or JsonException or InvalidOperationException or ArgumentException)
        {
            // The project has no manifest, or has spoiled it, which the test host will report.
        }
    }
}
