using System.Reflection;
using Microsoft.CodeAnalysis;

namespace Gate.Build;

/// <summary>Turns one call of the compiler into a step of the plan, with the inputs that no other sandbox has.</summary>
internal sealed class StepReader(Request request, Products products)
{
    private static readonly string[] s_inputs = ["reference", "link", "analyzer", "analyzerconfig", "additionalfile", "resource"];

    private readonly Step _step = new();

    public Step Read(string project, IEnumerable<string> words, CommandLineArguments arguments)
    {
        var folder = Path.GetDirectoryName(project)!;
        _step.Project = project;
        _step.Switches = [.. words.Where(word => Switch.NameOf(word) is { } name && !s_inputs.Contains(name))];
        _step.Sources = [.. arguments.SourceFiles.Select(source => Path.GetFullPath(source.Path)).Distinct().Select(Carry)];
        _step.Configs = [.. arguments.AnalyzerConfigPaths.Select(Carry)];
        _step.AdditionalFiles = [.. arguments.AdditionalFiles.Select(file => Carry(file.Path))];
        _step.Analyzers = [.. arguments.AnalyzerReferences.Select(analyzer => Path.GetFullPath(analyzer.FilePath, folder))];
        _step.References = [.. arguments.MetadataReferences.Select(reference => Refer(Path.GetFullPath(reference.Reference, folder), reference.Properties))];
        _step.Resources = [.. arguments.ManifestResourceArguments.Select(r => new PlannedResource(r.ResourceName, Carry(r.FullPath), r.IsPublic))];
        if (Directory.Exists(arguments.GeneratedFilesOutputDirectory))
        {
            var written = Directory.GetFiles(arguments.GeneratedFilesOutputDirectory, "*.cs", SearchOption.AllDirectories);
            _step.Generated = [.. written.Except(_step.Sources).Order(StringComparer.Ordinal).Select(Carry)];
        }
        if (arguments.CompilationOptions.CryptoKeyFile is not null)
        {
            _step.PublicKey = PublicKeyOf(Products.AssemblyPath(arguments));
        }
        return _step;
    }

    private PlannedReference Refer(string path, MetadataReferenceProperties properties)
    {
        var from = Sdk.Holds(path) || !File.Exists(path) ? null : products.Find(File.ReadAllBytes(path));
        return new PlannedReference(from is null ? Carry(path) : path, properties.Aliases.IsEmpty ? null : [.. properties.Aliases], properties.EmbedInteropTypes, from);
    }

    /// <summary>Keeps a file's bytes, unless it is the image's, or a source file as it was submitted.</summary>
    private string Carry(string path)
    {
        path = Path.GetFullPath(path);
        var source = path.EndsWith(".cs", StringComparison.OrdinalIgnoreCase);
        if (!File.Exists(path) || Sdk.Holds(path) && !source)
        {
            return path;
        }
        var content = File.ReadAllBytes(path);
        var original = source && Sdk.Relative(path, request.Root) is { } relative ? Path.Join(request.Submitted, relative) : null;
        if (!File.Exists(original) || !content.AsSpan().SequenceEqual(File.ReadAllBytes(original)))
        {
            _step.Carried[path] = content;
        }
        return path;
    }

    private static byte[]? PublicKeyOf(string assembly)
    {
        try
        {
            return AssemblyName.GetAssemblyName(assembly).GetPublicKey();
        }
        catch (Exception e) when (e is IOException or BadImageFormatException)
        {
            return null; // the compiler was skipped or replaced
        }
    }
}
