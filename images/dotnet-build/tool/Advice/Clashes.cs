using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Gate.Advice;

/// <summary>One name declared twice: where the other is, and which of the two can go.</summary>
internal static class Clashes
{
    public static Tip? Declared(Site site)
    {
        var declared = site.Node.AncestorsAndSelf().Select(node => site.Model.GetDeclaredSymbol(node, site.Cancel)).FirstOrDefault(symbol => symbol is not null);
        if (declared is IParameterSymbol parameter) // of a record, which makes a property of it
        {
            declared = parameter.ContainingType.GetMembers(parameter.Name).FirstOrDefault();
        }
        if (declared?.ContainingSymbol is not INamespaceOrTypeSymbol container)
        {
            return null;
        }
        var others = container.GetMembers(declared.Name).Where(other => site.Error.Code != "CS0111" || SameParameters(declared, other));
        return KeepOne(site, others.SelectMany(other => other.Locations), "the other declaration");
    }

    public static Tip? EntryPoints(Site site)
    {
        var others = site.Error.Code == "CS0017"
            ? site.Compilation.GetSymbolsWithName(WellKnownMemberNames.EntryPointMethodName, SymbolFilter.Member, site.Cancel).SelectMany(main => main.Locations)
            : site.Project.Sources.Values.Where(tree => tree != site.Node.SyntaxTree)
                .SelectMany(tree => tree.GetCompilationUnitRoot(site.Cancel).Members.Where(m => m.IsKind(SyntaxKind.GlobalStatement)).Take(1))
                .Select(statement => statement.GetLocation());
        return KeepOne(site, others, "the other entry point");
    }

    public static Tip? Ambiguous(Site site)
    {
        var candidates = site.SymbolsOf(site.Node).Where(site.Solution.Shows).ToList();
        if (site.Error.Code == "CS0104" && candidates.Count > 0)
        {
            return site.Tip($"Write the one that you mean in full: {string.Join(" or ", candidates.Take(3).Select(c => $"`{c.ToDisplayString()}`"))}.", candidates);
        }
        var twice = candidates.Count > 1 && candidates.DistinctBy(c => c.ToDisplayString()).Count() == 1;
        return twice ? site.Tip("It is declared twice. This error goes when one of the declarations does.", candidates) : null;
    }

    private static Tip? KeepOne(Site site, IEnumerable<Location> others, string what)
    {
        var tip = site.Tip("", site.Places(others, what).OrderBy(place => place.Path, StringComparer.Ordinal));
        if (tip.Related is not [var other, ..])
        {
            return null;
        }
        var (here, there) = (site.Error.Path!, other.Path);
        var mend = (site.Solution.IsGuarded(here), site.Solution.IsGuarded(there)) switch
        {
            (true, false) => $"{here} is protected, so remove or rename the one in {there}.",
            (false, true) => $"{there} is protected, so remove or rename the one in {here}.",
            _ => "Remove or rename one of them.",
        };
        return tip with { Hint = $"There is another at {there}:{other.Line}. {mend}" };
    }

    private static bool SameParameters(ISymbol a, ISymbol b) => a is not IMethodSymbol first || b is IMethodSymbol second
        && first.Parameters.Select(p => p.Type.ToDisplayString()).SequenceEqual(second.Parameters.Select(p => p.Type.ToDisplayString()));
}
