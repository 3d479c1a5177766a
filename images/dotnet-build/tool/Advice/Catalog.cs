using System.Reflection;
using System.Reflection.Metadata;
using System.Reflection.PortableExecutable;
using Microsoft.CodeAnalysis;

namespace Gate.Advice;

/// <summary>Where types are to be had: among a compilation's references, in the image's web framework, and in the feed.</summary>
internal static class Catalog
{
    private const int MaxFeedAssemblies = 400;

    private static readonly Dictionary<string, ILookup<string, string>> s_namespacesByType = [];

    /// <summary>The types that are not nested, in the compilation and in those of its references that are wanted.</summary>
    public static IEnumerable<INamedTypeSymbol> TypesIn(Compilation compilation, Func<IAssemblySymbol, bool> wanted) =>
        compilation.SourceModule.ReferencedAssemblySymbols.Prepend(compilation.Assembly).Where(wanted).SelectMany(a => TypesIn(a.GlobalNamespace));

    /// <summary>Whether ASP.NET Core has the type or the namespace.</summary>
    public static bool InWebFramework(Wanted wanted)
    {
        var pack = Path.Join(Sdk.Root, "packs/Microsoft.AspNetCore.App.Ref");
        return Folders(pack).TakeLast(1).SelectMany(version => Folders(Path.Join(version, "ref"))).SelectMany(Assemblies).Any(path => Has(path, wanted));
    }

    /// <summary>The id and version of a package in the feed that has the type or the namespace.</summary>
    public static (string Id, string Version)? InFeed(Wanted wanted)
    {
        var assemblies =
            from package in Folders(Sdk.Feed)
            from version in Folders(package).TakeLast(1)
            from framework in Folders(Path.Join(version, "lib")).TakeLast(1)
            from path in Assemblies(framework)
            select (Path: path, Id: Path.GetFileName(package), Version: Path.GetFileName(version));
        return assemblies.Take(MaxFeedAssemblies).Where(a => Has(a.Path, wanted)).Select(a => ((string, string)?)(a.Id, a.Version)).FirstOrDefault();
    }

    private static IEnumerable<INamedTypeSymbol> TypesIn(INamespaceSymbol space) => space.GetTypeMembers().Concat(space.GetNamespaceMembers().SelectMany(TypesIn));

    private static IEnumerable<string> Folders(string path) => Directory.Exists(path) ? Directory.GetDirectories(path).Order(StringComparer.Ordinal) : [];

    private static IEnumerable<string> Assemblies(string folder) => Directory.GetFiles(folder, "*.dll").Order(StringComparer.Ordinal);

    private static bool Has(string assembly, Wanted wanted)
    {
        if (!s_namespacesByType.TryGetValue(assembly, out var namespaces))
        {
            namespaces = s_namespacesByType[assembly] = PublicTypes(assembly).ToLookup(type => type.Name, type => type.Namespace);
        }
        return wanted.IsNamespace ? namespaces.Any(spaces => spaces.Contains(wanted.Name)) : wanted.TypeNames.Any(namespaces.Contains);
    }

    private static List<(string Name, string Namespace)> PublicTypes(string path)
    {
        try
        {
            using var file = new PEReader(File.OpenRead(path));
            var metadata = file.GetMetadataReader();
            return [.. metadata.TypeDefinitions.Select(metadata.GetTypeDefinition)
                .Where(type => (type.Attributes & TypeAttributes.VisibilityMask) == TypeAttributes.Public)
                .Select(type => (metadata.GetString(type.Name).Split('`')[0], metadata.GetString(type.Namespace)))];
        }
        catch (Exception e) when (e is IOException or BadImageFormatException or InvalidOperationException or UnauthorizedAccessException)
        {
            return []; // it is no assembly
        }
    }
}

/// <summary>A name that was not found: a using's whole namespace, or a type's name.</summary>
internal sealed record Wanted(string Name, bool IsNamespace, bool IsAttribute = false)
{
    public string[] TypeNames => IsAttribute ? [Name + "Attribute", Name] : [Name];
}
