using System.Collections.Concurrent;
using System.Diagnostics.CodeAnalysis;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Gate.Compile;

/// <summary>What .editorconfig and the SDK's own settings say for each file of one compilation.</summary>
internal sealed class ConfigOptions(AnalyzerConfigSet configs) : AnalyzerConfigOptionsProvider
{
    private readonly ConcurrentDictionary<SyntaxTree, Values> _byTree = [];

    public override AnalyzerConfigOptions GlobalOptions { get; } = new Values(configs.GlobalConfigOptions);

    /// <summary>Whether a setting was invalid, which csc reports in a way of its own.</summary>
    public bool HadProblems => !configs.GlobalConfigOptions.Diagnostics.IsEmpty || _byTree.Values.Any(values => !values.Result.Diagnostics.IsEmpty);

    public override AnalyzerConfigOptions GetOptions(SyntaxTree tree) => For(tree);

    public override AnalyzerConfigOptions GetOptions(AdditionalText textFile) => new Values(configs.GetOptionsForSourcePath(textFile.Path));

    /// <summary>The severities for these trees. As in csc, the trees that generators add later have none of their own.</summary>
    public SyntaxTreeOptionsProvider Severities(Part part) =>
        new TreeOptions(part.Trees.ToDictionary(tree => tree, tree => For(tree).Result), part.Context, configs.GlobalConfigOptions);

    private Values For(SyntaxTree tree) => _byTree.GetOrAdd(tree, static (tree, configs) => new Values(configs.GetOptionsForSourcePath(tree.FilePath)), configs);

    private sealed class Values(AnalyzerConfigOptionsResult result) : AnalyzerConfigOptions
    {
        public AnalyzerConfigOptionsResult Result => result;

        public override IEnumerable<string> Keys => result.AnalyzerOptions.Keys;

        public override bool TryGetValue(string key, [NotNullWhen(true)] out string? value) => result.AnalyzerOptions.TryGetValue(key, out value);
    }

    private sealed class TreeOptions(Dictionary<SyntaxTree, AnalyzerConfigOptionsResult> byTree, HashSet<SyntaxTree> silent, AnalyzerConfigOptionsResult global)
        : SyntaxTreeOptionsProvider
    {
        public override GeneratedKind IsGenerated(SyntaxTree tree, CancellationToken cancellationToken) =>
            byTree.TryGetValue(tree, out var result) && result.AnalyzerOptions.TryGetValue("generated_code", out var text) && bool.TryParse(text, out var generated)
                ? generated ? GeneratedKind.MarkedGenerated : GeneratedKind.NotGenerated
                : GeneratedKind.Unknown;

        public override bool TryGetDiagnosticValue(SyntaxTree tree, string diagnosticId, CancellationToken cancellationToken, out ReportDiagnostic severity)
        {
            severity = ReportDiagnostic.Suppress;
            return silent.Contains(tree) || byTree.TryGetValue(tree, out var result) && result.TreeOptions.TryGetValue(diagnosticId, out severity);
        }

        public override bool TryGetGlobalDiagnosticValue(string diagnosticId, CancellationToken cancellationToken, out ReportDiagnostic severity) =>
            global.TreeOptions.TryGetValue(diagnosticId, out severity);
    }
}
