using System.Collections.Immutable;
using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;

namespace Gate.Compile;

/// <summary>Which of the analyzers' rules a project's settings may make a build show.</summary>
internal sealed partial class Rules
{
    public Rules(Step step, ImmutableArray<DiagnosticAnalyzer> analyzers, CompilationOptions options, IReadOnlyCollection<string> configs)
    {
        var raised = options.SpecificDiagnosticOptions.Where(pair => pair.Value is ReportDiagnostic.Warn or ReportDiagnostic.Error).Select(pair => pair.Key)
            .Concat(configs.SelectMany(config => RaisedRule().Matches(config)).Select(match => match.Groups["id"].Value))
            .ToHashSet(StringComparer.OrdinalIgnoreCase);
        var broad = configs.Any(BroadSetting().IsMatch) || step.Analyzers.Exists(path => path.Contains("CodeStyle", StringComparison.OrdinalIgnoreCase));
        JudgeFilesAlone = !broad && !analyzers.SelectMany(analyzer => analyzer.SupportedDiagnostics)
            .Any(rule => IsUsual(rule) ? rule.CustomTags.Contains(WellKnownDiagnosticTags.CompilationEnd) : raised.Contains(rule.Id));
        Audible = broad ? analyzers : analyzers.RemoveAll(analyzer => analyzer is not DiagnosticSuppressor
            && !analyzer.SupportedDiagnostics.Any(rule => IsUsual(rule) || raised.Contains(rule.Id) || DecidesForItself(rule)));
    }

    /// <summary>
    /// The rules that warn by default look at one file and the declarations that it uses. Others count uses in the whole
    /// project, or follow calls into other files' bodies.
    /// </summary>
    public bool JudgeFilesAlone { get; }

    /// <summary>At least the analyzers that Roslyn would run. It would work that out again for each of hundreds, in every build.</summary>
    public ImmutableArray<DiagnosticAnalyzer> Audible { get; }

    private static bool IsUsual(DiagnosticDescriptor rule) => rule is { IsEnabledByDefault: true, DefaultSeverity: >= DiagnosticSeverity.Warning };

    private static bool DecidesForItself(DiagnosticDescriptor rule) =>
        rule.CustomTags.Any(tag => tag is WellKnownDiagnosticTags.NotConfigurable or WellKnownDiagnosticTags.CustomSeverityConfigurable);

    [GeneratedRegex(@"dotnet_diagnostic\.(?<id>\w+)\.severity\s*[=:]\s*(warning|error|default)", RegexOptions.IgnoreCase)]
    private static partial Regex RaisedRule();

    [GeneratedRegex("dotnet_analyzer_diagnostic|dotnet_code_quality", RegexOptions.IgnoreCase)]
    private static partial Regex BroadSetting();
}
