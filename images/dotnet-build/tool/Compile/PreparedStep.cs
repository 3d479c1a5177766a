using System.Collections.Concurrent;
using System.Collections.Immutable;
using Gate.Rounds;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Gate.Compile;

/// <summary>A source that MSBuild wrote, such as the implicit usings.</summary>
internal sealed class CarriedSource(SyntaxTree tree)
{
    public SyntaxTree Tree => tree;

    public Outline Outline => field ??= new Outline(tree);
}

/// <summary>A step with all that does not depend on the sources read and loaded, ready for many builds.</summary>
internal sealed class PreparedStep
{
    private static readonly Dictionary<string, PortableExecutableReference> s_references = [];

    /// <summary>Roslyn holds the symbols of references weakly. A compilation that is kept keeps them.</summary>
    private static readonly Recent<string, CSharpCompilation> s_anchors = new(12);

    private readonly ConcurrentDictionary<string, CarriedSource> _carried = [];
    private readonly CSharpCompilation _empty;

    public PreparedStep(Step planned, bool confirming)
    {
        (Planned, Confirming) = (planned, confirming);
        Arguments = AllowedSwitches.Parse(planned, confirming);
        ParseOptions = Arguments.ParseOptions;

        // No resolver and no key provider: nothing that a source says can make the compiler open a file.
        var options = Arguments.CompilationOptions.WithAssemblyIdentityComparer(DesktopAssemblyIdentityComparer.Default);
        if (confirming)
        {
            // Warnings, promoted or not, were the first build's to judge.
            options = options.WithGeneralDiagnosticOption(ReportDiagnostic.Suppress);
        }
        if (planned.PublicKey is { Length: > 0 } key)
        {
            options = options.WithCryptoPublicKey([.. key]).WithPublicSign(true);
        }
        var shared = planned.References.Where(r => Sdk.Holds(r.Path)).ToList();
        s_anchors.Get(string.Join('\n', shared.Select(r => r.Path)), () =>
        {
            var anchor = CSharpCompilation.Create("anchor", references: shared.Select(Load), options: options);
            _ = anchor.Assembly;
            return anchor;
        });
        _empty = CSharpCompilation.Create(Arguments.CompilationName, references: planned.References.Where(r => r.From is null).Select(Load), options: options);

        if (!confirming)
        {
            (var analyzers, Generators) = SdkAnalyzers.Load(planned.Analyzers);
            UnpromptedGenerators = SdkAnalyzers.Load(planned.Analyzers.Where(path => !path.Contains("/Microsoft.NETCore.App.Ref/", StringComparison.Ordinal))).Item2;
            var configs = planned.Configs.Select(path => (Path: path, Text: Roslyn.Decode(Read(path)))).ToList();
            Configs = AnalyzerConfigSet.Create(configs.Select(config => AnalyzerConfig.Parse(config.Text, config.Path)).ToList(), out var problems);
            var rules = new Rules(planned, analyzers, options, [.. configs.Select(config => config.Text.ToString())]);
            (Analyzers, JudgesFilesAlone) = (rules.Audible, rules.JudgeFilesAlone);
            if (!problems.IsEmpty || planned.AdditionalFiles.Count > 0)
            {
                throw new UnsureException("the analyzers' settings are unusual");
            }
        }
    }

    public Step Planned { get; }

    public bool Confirming { get; }

    public CSharpCommandLineArguments Arguments { get; }

    public CSharpParseOptions ParseOptions { get; }

    public ImmutableArray<DiagnosticAnalyzer> Analyzers { get; } = [];

    public ImmutableArray<ISourceGenerator> Generators { get; } = [];

    /// <summary>All but the runtime's own, which answer only to an attribute on a type or a member.</summary>
    public ImmutableArray<ISourceGenerator> UnpromptedGenerators { get; } = [];

    public AnalyzerConfigSet? Configs { get; }

    /// <summary>Whether what its analyzers say of a file follows from that file, and from the declarations that it uses.</summary>
    public bool JudgesFilesAlone { get; }

    public IEnumerable<ResourceDescription> Resources =>
        Planned.Resources.Select(r => (r, Content: Read(r.Path))).Select(x => new ResourceDescription(x.r.Name, () => new MemoryStream(x.Content), x.r.Public)).ToList();

    public CarriedSource Carried(string path) => _carried.GetOrAdd(path, _ => new(Trees.Parse(path, Planned.Carried[path], digest: null, ParseOptions)));

    /// <summary>A compilation with no sources yet. Without project references, it shares its bound references.</summary>
    public CSharpCompilation Start(Func<Rebuilt, byte[]> rebuilt) => Start((PlannedReference r) => FromBytes(r, rebuilt(r.From!)));

    /// <summary>The same, with the other projects as source, so that their symbols have places.</summary>
    public CSharpCompilation StartFromSource(Func<int, CSharpCompilation> earlier) =>
        Start((PlannedReference r) => earlier(r.From!.Step).ToMetadataReference([.. r.Aliases ?? []], r.Embed));

    private CSharpCompilation Start(Func<PlannedReference, MetadataReference> project) => Planned.References.All(r => r.From is null)
        ? _empty
        : _empty.WithReferences(Planned.References.Select(r => r.From is null ? Load(r) : project(r)));

    private static MetadataReferenceProperties Properties(PlannedReference r) => new(MetadataImageKind.Assembly, [.. r.Aliases ?? []], r.Embed);

    private static MetadataReference FromBytes(PlannedReference r, byte[] image) => MetadataReference.CreateFromImage(image, Properties(r), filePath: r.Path);

    private MetadataReference Load(PlannedReference r)
    {
        if (!Sdk.Holds(r.Path))
        {
            return FromBytes(r, Read(r.Path));
        }
        var path = Path.GetFullPath(r.Path);
        if (!s_references.TryGetValue(path, out var reference))
        {
            reference = s_references[path] = MetadataReference.CreateFromFile(path);
        }
        return reference.WithProperties(Properties(r));
    }

    private byte[] Read(string path) => Planned.Carried.GetValueOrDefault(path)
        ?? (Sdk.Holds(path) ? File.ReadAllBytes(path) : throw new UnsureException("a compilation names a file that is not there"));
}
