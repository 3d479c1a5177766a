using System.Text;
using System.Text.Json;
using Gate.Advice;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Gate.Compile;

/// <summary>
/// The resident compiler. "build" is the fast lane. "confirm" compiles again what the full lane built, with no analyzer
/// or generator. "reveal" compiles again what the full lane failed on, past declaration errors. "inspect" says whether
/// bare sources are a program. "advise" says how to mend the errors of either lane.
/// </summary>
internal static class CompilerHost
{
    private static readonly Recent<string, PreparedPlan> s_plans = new(16);

    public static int Serve() => Frames.Serve(Handle);

    /// <summary>Builds the sample, with and without mistakes, until the compiler's code is hot.</summary>
    public static Answer Warm(int rounds)
    {
        var sample = File.ReadAllText(Sdk.Own("sample/Orders.cs"));
        for (var round = 0; round < rounds; round++)
        {
            var broken = round % 4 == 3;
            var text = Encoding.UTF8.GetBytes(broken ? sample.Replace("_items.Count", "_items.Size + Missing.Value", StringComparison.Ordinal) : sample);
            List<FileEntry> files = [new("Orders.cs", text.Length, $"warm{round}")];
            var (answer, _) = Handle(new Request { Op = "build", PlanKey = "library", Files = files }, text);
            if (broken)
            {
                Handle(new Request { Op = "advise", PlanKey = "library", Files = files, Errors = answer.Findings }, text);
            }
            if ((answer.ExitCode != 0) != broken)
            {
                Console.Error.WriteLine($"the sample did not build as it should: {answer.Findings.FirstOrDefault()}");
                return new Answer { ExitCode = 1 };
            }
        }
        return new Answer();
    }

    private static (Answer, byte[]) Handle(Request request, byte[] body)
    {
        if (request.Op == "warm")
        {
            return (Warm(request.Rounds), []);
        }
        var files = SubmittedFile.Split(request, body);
        if (request.Op == "inspect")
        {
            return (new Answer { TopLevel = files.Values.Any(HasTopLevelStatements) }, []);
        }
        // The full lane's plan has no key: it is used once, and can be large.
        var plan = request.IsFastLane ? s_plans.Get(request.PlanKey, () => Prepare(request, body)) : Prepare(request, body);
        return request.Op == "advise" ? (Advisor.Advise(plan, files, request), []) : new PlanRunner(plan, files, request).Run();
    }

    private static PreparedPlan Prepare(Request request, byte[] body)
    {
        var json = request.PlanSize > 0 ? body.AsSpan(0, request.PlanSize) : File.ReadAllBytes(Sdk.Own($"plans/{request.PlanKey}.json"));
        try
        {
            var plan = JsonSerializer.Deserialize(json, Json.Default.Plan)!;
            var confirming = request.Op is "confirm" or "advise" && !request.IsFastLane;
            return new PreparedPlan(plan, [.. plan.Steps.Select(step => new PreparedStep(step, confirming))]);
        }
        catch (Exception e) when (e is JsonException or ArgumentException or NullReferenceException or IOException or UnauthorizedAccessException)
        {
            throw new UnsureException("the record of the build's compilations cannot be used");
        }
    }

    private static bool HasTopLevelStatements(SubmittedFile file) =>
        Trees.Parse(file.Path, file.Content, file.Digest, Trees.DefaultOptions).GetCompilationUnitRoot().Members.Any(SyntaxKind.GlobalStatement);
}

internal sealed record PreparedPlan(Plan Plan, PreparedStep[] Steps);
