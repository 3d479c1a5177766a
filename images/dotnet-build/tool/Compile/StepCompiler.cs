using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.Emit;

namespace Gate.Compile;

/// <summary>How a step came out. It has products only if it had no error.</summary>
internal sealed record Outcome(ImmutableArray<Diagnostic> Diagnostics, bool Complete, Dictionary<Product, byte[]>? Products = null)
{
    /// <summary>What writing the documentation file reports. csc writes none after an error; Emit always does.</summary>
    private static readonly HashSet<string> s_documentation =
    [
        "CS0419", "CS1570", "CS1571", "CS1572", "CS1573", "CS1574", "CS1580", "CS1581", "CS1584", "CS1587", "CS1589", "CS1590",
        "CS1591", "CS1592", "CS1658", "CS1710", "CS1711", "CS1712", "CS1723", "CS1734", "CS1735",
    ];

    public string Stage { get; init; } = Stages.Bodies;

    /// <summary>No declaration had an error, so every method went as far as its own errors allowed.</summary>
    public bool Lowered { get; init; }

    /// <summary>A method had an error.</summary>
    public bool FailedEarly { get; init; }

    public bool OmitsDocumentation { get; init; }

    /// <summary>Names each source that a generator wrote, by its path and its content.</summary>
    public HashSet<string> Generated { get; init; } = [];

    public static bool IsDocumentation(string code) => s_documentation.Contains(code);

    public bool Shows(string code) => !OmitsDocumentation || !IsDocumentation(code);
}

/// <summary>How far csc gets.</summary>
internal static class Stages
{
    public const string Syntax = "syntax", Declarations = "declarations", Bodies = "bodies";

    public static string Of(Compilation compilation, CancellationToken cancel) =>
        compilation.GetParseDiagnostics(cancel).Any(Roslyn.IsTrueError) ? Syntax
        : compilation.GetDeclarationDiagnostics(cancel).Any(Roslyn.IsTrueError) ? Declarations
        : Bodies;
}

/// <summary>Compiles one step in csc's order, and stops where csc stops: after syntax errors, and after declaration errors.</summary>
internal sealed class StepCompiler(PreparedStep step, bool allErrors, Needs needs)
{
    /// <summary>With fewer, passing work between threads costs more than it saves. The analyzers have a thread of their own in any case.</summary>
    private const int LeastFilesToShareOut = 8;

    public Outcome Confirm(CSharpCompilation compilation)
    {
        var (result, products) = Emit(compilation);
        return new Outcome([.. result.Diagnostics.Where(IsError)], result.Success, result.Success ? products : null);
    }

    public Outcome Build(CSharpCompilation start, Part part)
    {
        var configs = new ConfigOptions(step.Configs!);
        var concurrent = part.Submitted.Count >= LeastFilesToShareOut;
        Compilation compilation = start.WithOptions(start.Options.WithSyntaxTreeOptionsProvider(configs.Severities(part)).WithConcurrentBuild(concurrent));
        if (configs.HadProblems)
        {
            throw new UnsureException("an analyzer setting is invalid");
        }
        var found = compilation.GetParseDiagnostics();
        var parsed = !found.Any(Roslyn.IsTrueError);
        if (!parsed && !allErrors)
        {
            return new Outcome(found, Complete: false) { Stage = Stages.Syntax };
        }

        var folder = step.Arguments.GeneratedFilesOutputDirectory ?? step.Arguments.OutputDirectory;
        if ((part.Trees.Exists(Trees.HasAttributedDeclaration) ? step.Generators : step.UnpromptedGenerators) is { IsEmpty: false } generators)
        {
            CSharpGeneratorDriver.Create(generators, [], step.ParseOptions, configs, new GeneratorDriverOptions(IncrementalGeneratorOutputKind.Host, false, folder))
                .RunGeneratorsAndUpdateCompilation(compilation, out compilation, out var said);
            found = found.AddRange(said);
        }

        // With analyzers switched off, suppressors still run.
        var analyzers = step.Arguments.SkipAnalyzers ? step.Analyzers.RemoveAll(a => a is not DiagnosticSuppressor) : step.Analyzers;
        using var analysis = analyzers.IsEmpty ? null : new Roslyn.Analysis(compilation, analyzers, new AnalyzerOptions([], configs));
        var watched = analysis?.Compilation ?? compilation;
        found = found.AddRange(watched.GetDeclarationDiagnostics());
        if (found.Any(Roslyn.IsTrueError))
        {
            if (!allErrors)
            {
                return new Outcome(found, Complete: false) { Stage = Stages.Declarations };
            }
            found = found.AddRange(watched.GetDiagnostics());
            return new Outcome(analysis?.Finish(found) ?? found, Complete: parsed) { Stage = parsed ? Stages.Bodies : Stages.Syntax };
        }

        var (result, products) = Emit(watched);
        var failedEarly = result.Diagnostics.Any(d => IsError(d) && !Outcome.IsDocumentation(d.Id));
        // A promoted warning among the declarations keeps methods from being lowered, where more errors can appear.
        var complete = !found.Any(IsError);
        var outcome = new Outcome([], complete)
        {
            Lowered = complete,
            FailedEarly = failedEarly,
            OmitsDocumentation = failedEarly && !allErrors,
            Generated = [.. compilation.SyntaxTrees.Skip(part.Trees.Count).Select(tree => tree.FilePath + Convert.ToHexString([.. tree.GetText().GetContentHash()]))],
        };
        found = found.AddRange(result.Diagnostics.Where(d => outcome.Shows(d.Id)));
        found = analysis?.Finish(found) ?? found;
        if (found.Any(IsError))
        {
            return outcome with { Diagnostics = found };
        }
        return result.Success
            ? outcome with { Diagnostics = found, Complete = true, Products = products }
            : throw new UnsureException("a suppressor took back an error");
    }

    private static bool IsError(Diagnostic d) => d.Severity == DiagnosticSeverity.Error && !d.IsSuppressed;

    private (EmitResult, Dictionary<Product, byte[]>) Emit(Compilation compilation)
    {
        var arguments = step.Arguments;
        using var assembly = new MemoryStream();
        // The one thing that only writing symbols can warn of is a #pragma checksum.
        var withSymbols = needs == Needs.Everything || compilation.SyntaxTrees.Any(tree => tree.GetRoot().ContainsDirective(SyntaxKind.PragmaChecksumDirectiveTrivia));
        using var symbols = arguments.EmitPdbFile && withSymbols ? new MemoryStream() : null;
        using var reference = arguments.OutputRefFilePath is null || needs == Needs.Nothing ? null : new MemoryStream();
        var options = arguments.EmitOptions.WithPdbFilePath(arguments.GetPdbFilePath(arguments.OutputFileName ?? "a"));
        if (options.DebugInformationFormat == DebugInformationFormat.Pdb)
        {
            options = options.WithDebugInformationFormat(DebugInformationFormat.PortablePdb); // the other kind needs Windows
        }
        var result = compilation.Emit(assembly, symbols, manifestResources: step.Resources, options: options, metadataPEStream: reference);
        var products = new Dictionary<Product, byte[]>
        {
            [Product.Assembly] = assembly.ToArray(),
            [Product.ReferenceAssembly] = (reference ?? assembly).ToArray(),
            [Product.Symbols] = symbols?.ToArray() ?? [],
        };
        return (result, products);
    }
}
