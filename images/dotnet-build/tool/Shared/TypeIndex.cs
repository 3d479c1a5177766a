using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;

namespace Gate;

/// <summary>Finds the namespaces of a type that only lacks its using, among the image's and the feed's assemblies.</summary>
internal sealed class TypeIndex(IEnumerable<string> references)
{
    private static readonly Dictionary<string, (string Name, string Namespace)[]> s_types = [];

    private readonly Lazy<ILookup<string, string>> _namespaces =
        new(() => references.Where(Sdk.Holds).SelectMany(TypesOf).ToLookup(t => t.Name, t => t.Namespace));

    public Finding Annotate(Finding finding)
    {
        if (finding.Code is "CS0246" or "CS0103" && finding.Message.Split('\'') is [_, var name, ..])
        {
            var found = _namespaces.Value[name.Split('<')[0]].Distinct().OrderBy(n => n.Length).ThenBy(n => n, StringComparer.Ordinal);
            finding.Namespaces = string.Join(' ', found.Take(3)) is { Length: > 0 } list ? list : null;
        }
        return finding;
    }

    private static (string Name, string Namespace)[] TypesOf(string path)
    {
        if (s_types.TryGetValue(path, out var known))
        {
            return known;
        }
        try
        {
            using var file = new PEReader(File.OpenRead(path));
            var metadata = file.GetMetadataReader();
            return s_types[path] = [.. metadata.TypeDefinitions.Select(metadata.GetTypeDefinition)
                .Where(type => (type.Attributes & TypeAttributes.VisibilityMask) == TypeAttributes.Public && !type.Namespace.IsNil)
                .Select(type => (metadata.GetString(type.Name).Split('`')[0], metadata.GetString(type.Namespace)))];
        }
        catch (Exception e) when (e is IOException or BadImageFormatException or InvalidOperationException or UnauthorizedAccessException)
        {
            return []; // the compiler reports a bad reference itself
        }
    }
}
