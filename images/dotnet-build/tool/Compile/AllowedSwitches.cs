using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Gate.Compile;

/// <summary>The compiler's arguments that the resident compiler takes from a plan. None of them reads a file or skips work.</summary>
internal static class AllowedSwitches
{
    /// <summary>These say what the code means.</summary>
    private static readonly HashSet<string> s_meaning =
    [
        "noconfig", "nostdlib", "define", "langversion", "nullable", "unsafe", "checked", "target", "main", "out", "refout",
        "platform", "optimize", "debug", "deterministic", "filealign", "highentropyva", "features",
    ];

    /// <summary>These say what is reported, and how.</summary>
    private static readonly HashSet<string> s_reporting =
    [
        "warn", "nowarn", "warnaserror", "doc", "errorlog", "errorreport", "fullpaths", "utf8output", "generatedfilesout",
        "skipanalyzers", "preferreduilang", "checksumalgorithm",
    ];

    private static readonly HashSet<string> s_features = new(StringComparer.OrdinalIgnoreCase)
    {
        "InterceptorsNamespaces", "InterceptorsPreviewNamespaces", "FileBasedProgram", "strict", "nullablePublicOnly", "runtime-async",
    };

    /// <summary>A fast build must honour every switch. A confirmation drops all that it does not need.</summary>
    public static CSharpCommandLineArguments Parse(Step step, bool confirming)
    {
        var kept = new List<string>();
        foreach (var word in step.Switches)
        {
            var name = Switch.NameOf(word) ?? "";
            if (name == "features" && confirming)
            {
                kept.AddRange(Features(word).Where(f => s_features.Contains(f.Key)).Select(f => $"/features:\"{f.Key}={f.Value}\""));
            }
            else if (s_meaning.Contains(name) || !confirming && s_reporting.Contains(name))
            {
                kept.Add(word);
            }
            else if (!confirming)
            {
                throw new UnsureException($"the compiler is given /{name}");
            }
        }
        var arguments = CSharpCommandLineParser.Default.Parse([.. kept, Inputs.Probe], Path.GetDirectoryName(step.Project), sdkDirectory: null);
        var wrong = arguments.Errors.FirstOrDefault(d => !confirming || d.Severity == DiagnosticSeverity.Error);
        return wrong is null ? arguments : throw new UnsureException($"the compiler's arguments are wrong: {wrong.GetMessage()}");
    }

    private static IReadOnlyDictionary<string, string> Features(string word) =>
        CSharpCommandLineParser.Default.Parse([word, Inputs.Probe], "/", sdkDirectory: null).ParseOptions.Features;
}
