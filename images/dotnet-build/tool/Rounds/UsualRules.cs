using System.Collections.Immutable;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Gate.Rounds;

/// <summary>
/// The analyzers' rules that warn by default look at one file and the declarations that it uses. Others count uses in
/// the whole project, or follow calls into other files' bodies.
/// </summary>
internal static partial class UsualRules
{
    public static bool AreAllThatApply(Step step, ImmutableArray<DiagnosticAnalyzer> analyzers, CompilationOptions options, IEnumerable<string> configs)
    {
        var raised = options.SpecificDiagnosticOptions.Where(pair => pair.Value is ReportDiagnostic.Warn or ReportDiagnostic.Error).Select(pair => pair.Key)
            .Concat(configs.SelectMany(config => RaisedRule().Matches(config)).Select(match => match.Groups["id"].Value))
            .ToHashSet(StringComparer.OrdinalIgnoreCase);
        static bool IsUsual(DiagnosticDescriptor rule) => rule is { IsEnabledByDefault: true, DefaultSeverity: >= DiagnosticSeverity.Warning };
        return !configs.Any(BroadSetting().IsMatch)
            && !step.Analyzers.Exists(path => path.Contains("CodeStyle", StringComparison.OrdinalIgnoreCase))
            && !analyzers.SelectMany(analyzer => analyzer.SupportedDiagnostics)
                .Any(rule => IsUsual(rule) ? rule.CustomTags.Contains(WellKnownDiagnosticTags.CompilationEnd) : raised.Contains(rule.Id));
    }

    [GeneratedRegex(@"dotnet_diagnostic\.(?<id>\w+)\.severity\s*[=:]\s*(warning|error)", RegexOptions.IgnoreCase)]
    private static partial Regex RaisedRule();

    [GeneratedRegex("dotnet_analyzer_diagnostic|dotnet_code_quality", RegexOptions.IgnoreCase)]
    private static partial Regex BroadSetting();
}
