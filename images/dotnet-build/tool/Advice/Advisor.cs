using Gate.Compile;

namespace Gate.Advice;

/// <summary>
/// Says how to mend a build's errors, from the symbols at their places. It is asked after the verdict is known, so
/// nothing here can change one.
/// </summary>
internal static class Advisor
{
    private static readonly TimeSpan s_budget = TimeSpan.FromSeconds(5);

    public static Answer Advise(PreparedPlan plan, Dictionary<string, SubmittedFile> files, Request request)
    {
        var answer = new Answer();
        using var budget = new CancellationTokenSource(s_budget);
        try
        {
            var solution = new Solution(plan, files, request, budget.Token);
            if (!request.IsFastLane) // MSBuild does not say where the compiler stopped
            {
                answer.Reached = [.. solution.Projects.Select(p => new Reach(Stages.Of(p.Compilation, budget.Token), [.. p.Sources.Keys]))];
            }
            foreach (var error in request.Errors)
            {
                budget.Token.ThrowIfCancellationRequested();
                answer.Tips.Add((solution.SiteOf(error) is { } site ? TipFor(site) : null) ?? new Tip(null, []));
            }
        }
        catch (OperationCanceledException)
        {
            // The remaining errors go without.
        }
        return answer;
    }

    private static Tip? TipFor(Site site) => site.Error.Code switch
    {
        "CS1061" or "CS0117" or "CS1929" or "CS0426" => Awaits.Missing(site) ?? Awaits.Needless(site) ?? Calls.Declaration(site) ?? Members.Missing(site),
        "CS0246" or "CS0234" => Names.MissingType(site),
        "CS0103" => Names.MissingValue(site),
        "CS1501" or "CS1503" or "CS7036" or "CS1729" or "CS1739" or "CS1620" or "CS1615" or "CS0411" or "CS0305" or "CS0308"
            => Awaits.Missing(site) ?? Calls.Overloads(site),
        "CS0535" or "CS0738" or "CS0736" or "CS0737" or "CS0534" => Contracts.Unimplemented(site),
        "CS0115" or "CS0539" or "CS0506" or "CS0507" or "CS0508" or "CS1715" => Contracts.Overridable(site),
        "CS0101" or "CS0102" or "CS0111" or "CS0260" or "CS0261" or "CS8863" => Clashes.Declared(site),
        "CS0104" or "CS0121" or "CS0229" => Clashes.Ambiguous(site),
        "CS0017" or "CS8802" => Clashes.EntryPoints(site),
        "CS0029" or "CS0266" or "CS0030" or "CS0019" or "CS0021" or "CS0023" or "CS1579" or "CS4016" or "CS8129" or "CS8121" or "CS9135"
            => Awaits.Missing(site) ?? Calls.Declaration(site),
        "CS0122" or "CS0120" or "CS0176" or "CS0200" or "CS0272" or "CS8852" or "CS1955" or "CS0428" or "CS0119" or "CS0815" or "CS4008"
            => Calls.Declaration(site),
        _ => null,
    };
}
