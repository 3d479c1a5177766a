using System.Reflection;
using System.Runtime.InteropServices;
using System.Runtime.Loader;

namespace Gate;

/// <summary>Where the SDK, the offline feed and this tool are.</summary>
internal static class Sdk
{
    public static string Root { get; } = Path.GetFullPath(Path.Join(RuntimeEnvironment.GetRuntimeDirectory(), "../../.."));

    public static string Version { get; } =
        typeof(Sdk).Assembly.GetCustomAttributes<AssemblyMetadataAttribute>().Single(a => a.Key == "Sdk").Value!;

    public static string Folder { get; } = Path.Join(Root, "sdk", Version);

    public static string Dotnet { get; } = Path.Join(Root, "dotnet");

    public static string Feed { get; } = Environment.GetEnvironmentVariable("BUILDGATE_FEED") ?? "/feed";

    public static string Own(string name) => Path.Join(AppContext.BaseDirectory, name);

    /// <summary>Whether the file is the SDK's or the feed's, and so is the same in every sandbox.</summary>
    public static bool Holds(string path) => IsBelow(path, Root) || IsBelow(path, Feed);

    public static bool IsBelow(string path, string folder) => Relative(Path.GetFullPath(path), folder) is not null;

    /// <summary>The rest of a path below a folder, or null.</summary>
    public static string? Relative(string path, string folder) =>
        path.StartsWith(folder + "/", StringComparison.Ordinal) ? path[(folder.Length + 1)..] : null;

    /// <summary>The version of the reference pack that the image has for a major version of .NET, or null.</summary>
    public static string? PackVersion(int major) =>
        Directory.GetDirectories(Path.Join(Root, "packs/Microsoft.NETCore.App.Ref"), $"{major}.*").Select(Path.GetFileName).Max();

    public static void UseAssemblies() => AssemblyLoadContext.Default.Resolving += (context, name) =>
    {
        var found = new[] { "Roslyn/bincore", "" }
            .Select(below => Path.Join(Folder, below, name.Name + ".dll"))
            .FirstOrDefault(File.Exists);
        return found is null ? null : context.LoadFromAssemblyPath(found);
    };
}
