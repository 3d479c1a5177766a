using System.Text;
using System.Text.Json;
using Gate.Advice;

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
        if (SubmittedFile.Split(request, body) is not { } files)
        {
            return (new Answer { LacksContents = true }, []);
        }
        if (request.Op == "inspect")
        {
            return (new Answer { TopLevel = files.Values.Any(f => Trees.HasTopLevelStatements(Trees.Parse(f.Path, f.Content, f.Digest, Trees.DefaultOptions))) }, []);
        }
        var plan = PlanOf(request, body);
        // Both plans parse alike, so the trees are made once.
        var topLevel = request.ProgramPlanKey is not null && new Inputs(plan.Steps[0], plan.Plan.Root, files, probed: true).Whole().Trees.Exists(Trees.HasTopLevelStatements);
        if (topLevel)
        {
            request.PlanKey = request.ProgramPlanKey!;
            plan = PlanOf(request, body);
        }
        var (answer, products) = request.Op == "advise" ? (Advisor.Advise(plan, files, request), []) : new PlanRunner(plan, files, request).Run();
        answer.TopLevel = topLevel;
        return (answer, products);
    }

    /// <summary>The full lane's plan has no key: it is used once, and can be large.</summary>
    private static PreparedPlan PlanOf(Request request, byte[] body) =>
        request.IsFastLane ? s_plans.Get(request.PlanKey, () => Prepare(request, body)) : Prepare(request, body);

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
}

internal sealed record PreparedPlan(Plan Plan, PreparedStep[] Steps);
