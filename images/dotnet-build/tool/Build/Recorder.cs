using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Gate.Build;

/// <summary>Gathers one build's findings and its plan.</summary>
internal sealed class Recorder(Request request, Answer answer)
{
    public Findings Findings { get; } = new();

    public Plan Plan { get; } = new() { Root = request.Root };

    public Products Products { get; } = new();

    /// <summary>Each step's arguments, as the compiler reads them.</summary>
    public List<CSharpCommandLineArguments> Arguments { get; } = [];

    /// <summary>The first exception in the recorder itself.</summary>
    public Exception? Thrown { get; private set; }

    /// <summary>Keeps an exception from MSBuild, which would report it as an error of the project's.</summary>
    public void Guard(Action record)
    {
        try
        {
            record();
        }
        catch (Exception e)
        {
            Thrown ??= e;
        }
    }

    /// <summary>Gives a finding of MSBuild's its path. One in the SDK's files, or from a tool, goes on its project.</summary>
    public Finding Place(Finding finding, string? project, string? file)
    {
        // A solution is built as a project in memory, and restored from the SDK's targets.
        project = project?.EndsWith(".metaproj", StringComparison.Ordinal) == true ? project[..^".metaproj".Length] : project;
        var home = Sdk.Relative(project ?? "", request.Root) ?? request.Entry;
        var path = Path.GetFullPath(file?.Replace('\0', ' ') ?? "", Path.GetDirectoryName(Path.Join(request.Root, home))!);
        return File.Exists(path) && Sdk.Relative(path, request.Root) is { } relative
            ? finding with { Path = relative, Generated = IsGenerated(relative) }
            : finding with { Path = home, Line = 0, Column = 0, EndLine = 0, EndColumn = 0 };
    }

    public void Compiled(CompilerCall call, bool succeeded)
    {
        // What comes before /noconfig is the compiler's own path.
        var start = call.CommandLine.IndexOf(" /noconfig ", StringComparison.Ordinal);
        if (start < 0)
        {
            call.Heard.ForEach(Findings.Add);
            return;
        }
        var words = CommandLineParser.SplitCommandLineIntoArguments(call.CommandLine[start..], removeHashComments: true).ToList();
        var arguments = CSharpCommandLineParser.Default.Parse(words, Path.GetDirectoryName(call.Project), sdkDirectory: null);

        // A compilation that failed on its code is kept, so that the resident compiler can advise on it.
        var failedOnCode = Reconcile(call, succeeded, arguments);
        if (!succeeded && !failedOnCode && !request.AllErrors)
        {
            return;
        }
        if (request.SkipCompiler)
        {
            Products.WritePlaceholders(arguments);
        }
        Plan.Steps.Add(new StepReader(request, Products).Read(call.Project, words, arguments));
        Products.Add(Arguments.Count, arguments);
        Arguments.Add(arguments);
    }

    /// <summary>
    /// A finding with no place may be about the compiler's arguments, and then it read no source. A missing entry point
    /// has no place either, but is found along with the errors in bodies.
    /// </summary>
    private static bool IsAboutCode(Finding finding) => finding.Line > 0 || finding.Code is "CS5001" or "CS1555";

    private bool IsGenerated(string relative) => !File.Exists(Path.Join(request.Submitted, relative));

    /// <summary>
    /// Takes the compiler's findings from its own log, since MSBuild misreads its text. What MSBuild heard besides is
    /// kept as MSBuild's, because it can fail the build. Returns whether the compiler had an error in the code.
    /// </summary>
    private bool Reconcile(CompilerCall call, bool succeeded, CSharpCommandLineArguments arguments)
    {
        var logged = SarifLog.Take(arguments.ErrorLogOptions?.Path, arguments.SourceFiles.Select(source => source.Path));
        var errors = call.Heard.Where(f => f.Error).ToList();
        if (!succeeded && logged.Count == 0 && errors.Any(f => f.Code is null or "" or "MSB6006" or "MSB3883"))
        {
            // Each line of a crash's stack trace has become an error.
            answer.Crash = string.Join('\n', errors.Take(3).Select(f => f.Message[..Math.Min(f.Message.Length, 300)]));
            answer.OutOfMemory = errors.Any(f => f.Message.Contains("OutOfMemoryException", StringComparison.Ordinal) || f.Message == "Out of memory.");
            return false;
        }

        // With -warnAsError, MSBuild promotes a code that the compiler still logs as a warning.
        var promoted = errors.Select(f => f.Code).ToHashSet();
        promoted.ExceptWith(call.Heard.Where(f => !f.Error).Concat(logged.Where(f => f.Error)).Select(f => f.Code));
        var explained = false;
        foreach (var finding in logged)
        {
            var relative = Sdk.Relative(finding.Path ?? "", request.Root);
            var error = finding.Error || promoted.Contains(finding.Code);
            explained |= error;
            Findings.Add(finding with { Error = error, Path = relative ?? finding.Path, Generated = relative is not null && IsGenerated(relative) });
        }
        var codes = logged.Select(f => f.Code).ToHashSet();
        foreach (var finding in call.Heard.Where(f => f.Error ? !explained : !codes.Contains(f.Code)))
        {
            Findings.Add(finding);
        }
        return logged.Any(f => IsAboutCode(f) && (f.Error || promoted.Contains(f.Code)));
    }
}
