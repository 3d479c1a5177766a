namespace Gate;

/// <summary>The resident compiler cannot give the answer that MSBuild would.</summary>
internal sealed class UnsureException(string why) : Exception(why);

/// <summary>The one place that says whose fault an exception is.</summary>
internal static class Exceptions
{
    /// <summary>
    /// Only running out of memory or stack is the submission's doing. Anything else is this tool's fault. An answer
    /// has only the exception's type, since its message could quote anything that the process has in memory.
    /// </summary>
    public static Answer Explain(Exception thrown)
    {
        var causes = Causes(thrown).ToList();
        if (causes.Find(e => e is OutOfMemoryException or InsufficientExecutionStackException) is { } exhausted)
        {
            return new Answer { ExitCode = 1, Crash = exhausted.GetType().FullName, OutOfMemory = exhausted is OutOfMemoryException };
        }
        return causes.Find(e => e is not UnsureException) is { } fault
            ? new Answer { ExitCode = 1, Fault = fault.GetType().FullName }
            : new Answer { ExitCode = 1, Unsure = causes[0].Message };
    }

    /// <summary>Parallel loops, tasks and reflection wrap what was thrown, and a loop can throw several at once.</summary>
    private static IEnumerable<Exception> Causes(Exception thrown) => thrown switch
    {
        AggregateException { InnerExceptions.Count: > 0 } several => several.InnerExceptions.SelectMany(Causes),
        { InnerException: { } inner } => Causes(inner),
        _ => [thrown],
    };
}
