using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Gate.Advice;

/// <summary>A use that does not fit a declaration: how that is declared.</summary>
internal static class Calls
{
    private const int MaxOverloads = 5;

    public static Tip? Overloads(Site site)
    {
        var call = CallAt(site);
        var given = call?.ChildNodes().OfType<BaseArgumentListSyntax>().FirstOrDefault()?.Arguments.Count ?? 0;
        var overloads = CandidatesOf(site, call).Where(m => site.Solution.Shows(m) && !IsCopyConstructor(m)).Distinct(SymbolEqualityComparer.Default)
            .OrderBy(m => Math.Abs(((m as IMethodSymbol)?.Parameters.Length ?? given) - given)).ToList();
        return overloads.Count switch
        {
            0 => null,
            1 => site.Tip($"It is declared as {site.Quote(overloads[0])}.", overloads),
            _ => site.Tip($"Its overloads are {site.List(overloads, MaxOverloads)}.", overloads),
        };
    }

    /// <summary>The submission's own members that are used at the error, or that its value goes to.</summary>
    public static Tip? Declaration(Site site)
    {
        SyntaxNode?[] uses = site.Node switch
        {
            BinaryExpressionSyntax binary => [binary.Left, binary.Right],
            VariableDeclaratorSyntax variable => [variable.Initializer?.Value],
            var node => [node, (node.Parent as AssignmentExpressionSyntax)?.Left],
        };
        var members = uses.OfType<ExpressionSyntax>().Select(use => use is AwaitExpressionSyntax awaited ? awaited.Expression : use).SelectMany(site.SymbolsOf)
            .Where(s => s is IMethodSymbol or IPropertySymbol or IFieldSymbol && s.Locations.Any(place => site.Solution.ShownPath(place) is not null))
            .Distinct(SymbolEqualityComparer.Default).Take(2).ToList();
        var declarations = members.Select(m => $"`{m.Name}` is declared as {site.Quote(m, Contracts.Access(m))}.");
        return members.Count == 0 ? null : site.Tip(string.Join(' ', declarations), members);
    }

    /// <summary>An error about one argument lies on that argument, which may be a call itself.</summary>
    private static SyntaxNode? CallAt(Site site)
    {
        var onArgument = site.Error.Code is "CS1503" or "CS1739" or "CS1620" or "CS1615";
        return (onArgument ? site.Node.Ancestors() : site.Node.AncestorsAndSelf()).FirstOrDefault(node => node is InvocationExpressionSyntax
            or BaseObjectCreationExpressionSyntax or ConstructorInitializerSyntax or PrimaryConstructorBaseTypeSyntax or AttributeSyntax
            or ElementAccessExpressionSyntax or ConstructorDeclarationSyntax or TypeDeclarationSyntax);
    }

    private static IEnumerable<ISymbol> CandidatesOf(Site site, SyntaxNode? call) => call switch
    {
        null => [],
        InvocationExpressionSyntax invocation => site.Model.GetMemberGroup(invocation.Expression, site.Cancel).Concat(site.SymbolsOf(call)),
        // It calls its base's constructor without saying so.
        ConstructorDeclarationSyntax or TypeDeclarationSyntax when site.Error.Code is "CS7036" or "CS1729" =>
            site.Model.GetDeclaredSymbol(call.FirstAncestorOrSelf<TypeDeclarationSyntax>()!, site.Cancel) is ITypeSymbol { BaseType: { } parent }
                ? parent.InstanceConstructors
                : [],
        _ => site.SymbolsOf(call),
    };

    private static bool IsCopyConstructor(ISymbol symbol) => symbol is IMethodSymbol { IsImplicitlyDeclared: true, Parameters.Length: 1, ContainingType.IsRecord: true };
}
