using System.Collections.Immutable;
using System.Reflection;
using System.Runtime.Loader;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Gate.Compile;

/// <summary>Loads analyzers and generators, but only the SDK's own: anyone else's is code that must not run here.</summary>
internal sealed class SdkAnalyzers : IAnalyzerAssemblyLoader
{
    private static readonly SdkAnalyzers s_loader = new();
    private static readonly Dictionary<string, (ImmutableArray<DiagnosticAnalyzer>, ImmutableArray<ISourceGenerator>)> s_loaded = [];

    // A context for each folder, since each framework brings its own version of the same generators.
    private readonly Dictionary<string, FolderContext> _contexts = [];

    public static (ImmutableArray<DiagnosticAnalyzer>, ImmutableArray<ISourceGenerator>) Load(IEnumerable<string> paths)
    {
        var all = paths.Select(Path.GetFullPath).Distinct().Select(LoadFile).ToList();
        return ([.. all.SelectMany(one => one.Item1)], [.. all.SelectMany(one => one.Item2)]);
    }

    public void AddDependencyLocation(string fullPath)
    {
    }

    public Assembly LoadFromPath(string fullPath)
    {
        var folder = Path.GetDirectoryName(fullPath)!;
        return (_contexts.GetValueOrDefault(folder) ?? (_contexts[folder] = new FolderContext(folder))).LoadFromAssemblyPath(fullPath);
    }

    private static (ImmutableArray<DiagnosticAnalyzer>, ImmutableArray<ISourceGenerator>) LoadFile(string path)
    {
        if (!Sdk.IsBelow(path, Sdk.Root))
        {
            throw new UnsureException("an analyzer is not the SDK's");
        }
        if (!s_loaded.TryGetValue(path, out var loaded))
        {
            var failed = false;
            var file = new AnalyzerFileReference(path, s_loader);
            file.AnalyzerLoadFailed += (_, e) => failed |= e.ErrorCode != AnalyzerLoadFailureEventArgs.FailureErrorCode.NoAnalyzers;
            loaded = (file.GetAnalyzers(LanguageNames.CSharp), file.GetGenerators(LanguageNames.CSharp));
            s_loaded[path] = failed ? throw new UnsureException($"{Path.GetFileName(path)} did not load") : loaded;
        }
        return loaded;
    }

    private sealed class FolderContext(string folder) : AssemblyLoadContext
    {
        protected override Assembly? Load(AssemblyName name)
        {
            var shared = name.Name is "Microsoft.CodeAnalysis" or "Microsoft.CodeAnalysis.CSharp" || name.Name!.StartsWith("System.Collections", StringComparison.Ordinal);
            var path = Path.Join(folder, name.Name + ".dll");
            return !shared && File.Exists(path) ? LoadFromAssemblyPath(path) : null;
        }
    }
}
