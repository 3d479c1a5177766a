using Microsoft.Build.Framework;

namespace Gate.Build;

/// <summary>Passes MSBuild's events to the recorder, and tells it which of them came from the compiler's task.</summary>
public sealed class GateLogger : ILogger
{
    private CompilerCall? _call;

    internal static Recorder Recorder { get; set; } = null!;

    public LoggerVerbosity Verbosity { get; set; } = LoggerVerbosity.Minimal;

    public string? Parameters { get; set; }

    public void Initialize(IEventSource eventSource)
    {
        eventSource.TaskStarted += (_, e) =>
        {
            if (e.TaskName == "Csc")
            {
                _call = new CompilerCall(e.BuildEventContext, e.ProjectFile);
            }
        };
        eventSource.MessageRaised += (_, e) =>
        {
            if (e is TaskCommandLineEventArgs command && Speaking(e) is { } call)
            {
                call.CommandLine = command.CommandLine;
            }
        };
        eventSource.ErrorRaised += (_, e) =>
            Report(e, e.ProjectFile, e.File, At(new Finding(true, e.Code, e.Message ?? ""), e.LineNumber, e.ColumnNumber, e.EndLineNumber, e.EndColumnNumber));
        eventSource.WarningRaised += (_, e) =>
            Report(e, e.ProjectFile, e.File, At(new Finding(false, e.Code, e.Message ?? ""), e.LineNumber, e.ColumnNumber, e.EndLineNumber, e.EndColumnNumber));
        eventSource.TaskFinished += (_, e) =>
        {
            if (Speaking(e) is { } call)
            {
                _call = null;
                Recorder.Guard(() => Recorder.Compiled(call, e.Succeeded));
            }
        };
    }

    public void Shutdown()
    {
    }

    private static Finding At(Finding finding, int line, int column, int endLine, int endColumn) =>
        finding with { Line = line, Column = column, EndLine = endLine, EndColumn = endColumn };

    private CompilerCall? Speaking(BuildEventArgs e) => _call is not null && _call.Context == e.BuildEventContext ? _call : null;

    private void Report(BuildEventArgs e, string? project, string? file, Finding finding) => Recorder.Guard(() =>
    {
        finding = Recorder.Place(finding, project, file);
        if (Speaking(e) is { } call)
        {
            call.Heard.Add(finding);
        }
        else
        {
            Recorder.Findings.Add(finding);
        }
    });
}

/// <summary>One run of the compiler's task, and what MSBuild made of the text that it printed.</summary>
internal sealed record CompilerCall(BuildEventContext? Context, string Project)
{
    public string CommandLine { get; set; } = "";

    public List<Finding> Heard { get; } = [];
}
