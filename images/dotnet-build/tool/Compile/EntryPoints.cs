using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Gate.Compile;

/// <summary>Finds the entry points in hidden or protected files that a program passes over.</summary>
internal static class EntryPoints
{
    public static IEnumerable<Finding> Displaced(CSharpCompilation compilation, Dictionary<SyntaxTree, string> submitted, Request request)
    {
        var guarded = request.Guarded;
        if (guarded.Count == 0 || compilation.GetEntryPoint(default)?.Locations.FirstOrDefault()?.SourceTree is not { } chosen)
        {
            return [];
        }
        // A test package adds an empty entry point, which displaces nothing unless the program is started.
        if (!request.WantProgram && Sdk.IsBelow(chosen.FilePath, Sdk.Feed))
        {
            return [];
        }
        bool IsGuarded(SyntaxTree? tree) => tree is not null && submitted.TryGetValue(tree, out var path) && guarded.Contains(path);

        var topLevel = compilation.GetEntryPoint(default)!.Name == WellKnownMemberNames.TopLevelStatementsEntryPointMethodName;
        // The project may choose among several guarded ones, but nothing in it chooses top-level statements.
        if (!topLevel && IsGuarded(chosen))
        {
            return [];
        }
        var mains = compilation.GetSymbolsWithName(WellKnownMemberNames.EntryPointMethodName, SymbolFilter.Member)
            .OfType<IMethodSymbol>().Where(CouldStart).Select(main => main.Locations[0]);
        var statements = submitted.Keys.Where(tree => tree != chosen)
            .SelectMany(tree => tree.GetCompilationUnitRoot().Members.Where(m => m.IsKind(SyntaxKind.GlobalStatement)).Take(1))
            .Select(statement => statement.GetLocation());
        var other = submitted.GetValueOrDefault(chosen) ?? "a generated file";
        var start = compilation.GetEntryPoint(default)!.Locations[0].GetLineSpan().StartLinePosition;
        List<Place> related = submitted.ContainsKey(chosen) ? [new(other, start.Line + 1, start.Character + 1, "the program would start here")] : [];
        return mains.Concat(statements).Where(place => IsGuarded(place.SourceTree))
            .Select(place => At(place, submitted[place.SourceTree!], other) with { Related = related });
    }

    private static bool CouldStart(IMethodSymbol method) =>
        method is { IsStatic: true, IsGenericMethod: false, Parameters: [] or [{ Type: IArrayTypeSymbol { ElementType.SpecialType: SpecialType.System_String } }] }
        && (method.ReturnsVoid || method.ReturnType.SpecialType == SpecialType.System_Int32 || method.ReturnType.Name == nameof(Task));

    private static Finding At(Location place, string path, string other)
    {
        var span = place.GetLineSpan();
        return new Finding(true, null, other)
        {
            Path = path,
            Line = span.StartLinePosition.Line + 1,
            Column = span.StartLinePosition.Character + 1,
            EndLine = span.EndLinePosition.Line + 1,
            EndColumn = span.EndLinePosition.Character + 1,
        };
    }
}
