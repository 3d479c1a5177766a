using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Gate.Advice;

/// <summary>A member that a type lacks: what it has instead, or the extension method that is out of scope.</summary>
internal static class Members
{
    private const int MaxOwn = 10;
    private const int MaxLibrary = 4;

    public static Tip? Missing(Site site)
    {
        if (NameAt(site.Node) is not { } name || ReceiverOf(site, name) is not { } type)
        {
            return null;
        }
        return Extension(site, name.Identifier.ValueText, type) ?? Instead(site, name, type);
    }

    /// <summary>Lists what the type has, the likeliest first.</summary>
    public static Tip? Instead(Site site, SimpleNameSyntax name, ITypeSymbol type)
    {
        var wanted = name.Identifier.ValueText;
        var isOwn = type.Locations.Any(place => place.IsInSource);
        var all = site.Model.LookupSymbols(name.SpanStart, type, includeReducedExtensionMethods: true).Where(m => IsUsable(m) && site.Solution.Shows(m));
        var arguments = ArgumentCount(name);
        bool FitsUse(ISymbol member) => member is IMethodSymbol method ? method.Parameters.Length == arguments : arguments is null;
        // Of a library's many members and of extensions, only a near name is of use.
        var own = all.Where(m => isOwn && m.Locations.Any(place => place.IsInSource) && m is not IMethodSymbol { IsExtensionMethod: true }).ToList();
        var near = all.OrderByDescending(FitsUse).NearTo(wanted).DistinctBy(m => m.Name).Take(MaxLibrary);
        var listed = own.Union(near, SymbolEqualityComparer.Default)
            .OrderByDescending(m => Likeness.Of(wanted, m.Name) + (FitsUse(m) ? 0.3 : 0)).ThenBy(m => m.Name, StringComparer.Ordinal).ToList();
        if (listed.Count == 0)
        {
            return isOwn && site.Solution.Shows(type) ? site.Tip($"Add `{wanted}` to `{type.Name}`, or do without it.", [type]) : null;
        }
        var owner = site.Solution.Shows(type) && type.Name.Length > 0 ? $"`{type.Name}`" : "It";
        return site.Tip($"{owner} has {site.List(listed, MaxOwn)}.", listed.Take(1).Append(type).Where(site.Solution.Shows));
    }

    /// <summary>The member's name, whether the error is placed on that or on what comes before it.</summary>
    public static SimpleNameSyntax? NameAt(SyntaxNode node) => node switch
    {
        MemberBindingExpressionSyntax binding => binding.Name,
        { Parent: MemberAccessExpressionSyntax access } => access.Name,
        SimpleNameSyntax name => name,
        _ => null,
    };

    private static ITypeSymbol? ReceiverOf(Site site, SimpleNameSyntax name) => name.Parent switch
    {
        MemberAccessExpressionSyntax access => site.TypeOf(access.Expression),
        QualifiedNameSyntax qualified => site.TypeOf(qualified.Left),
        MemberBindingExpressionSyntax binding =>
            site.TypeOf(binding.Ancestors().OfType<ConditionalAccessExpressionSyntax>().First(c => c.WhenNotNull.Span.Contains(binding.Span)).Expression),
        AssignmentExpressionSyntax { Parent: InitializerExpressionSyntax { Parent: ExpressionSyntax made } } => site.TypeOf(made),
        NameColonSyntax { Parent.Parent.Parent: RecursivePatternSyntax pattern } => site.Model.GetTypeInfo(pattern, site.Cancel).ConvertedType,
        _ => null,
    };

    private static int? ArgumentCount(SimpleNameSyntax name)
    {
        var called = name.Parent is MemberAccessExpressionSyntax or MemberBindingExpressionSyntax ? name.Parent : name;
        return called.Parent is InvocationExpressionSyntax call ? call.ArgumentList.Arguments.Count : null;
    }

    private static bool IsUsable(ISymbol member) => member.CanBeReferencedByName && !member.IsImplicitlyDeclared
        && member.ContainingType?.SpecialType is not (SpecialType.System_Object or SpecialType.System_ValueType or SpecialType.System_Enum);

    private static Tip? Extension(Site site, string name, ITypeSymbol receiver)
    {
        var found = Catalog.TypesIn(site.Compilation, assembly => assembly.MightContainExtensionMethods)
            .Where(type => type.MightContainExtensionMethods && site.Model.IsAccessible(site.Node.SpanStart, type))
            .SelectMany(type => type.GetMembers(name)).OfType<IMethodSymbol>()
            .Where(method => method.IsExtensionMethod && site.Solution.Shows(method) && method.ReduceExtensionMethod(receiver) is not null).ToList();
        return found.Count == 0 ? Names.InOtherProject(site, name, SymbolFilter.Member) : site.Tip($"`{name}` is an extension method; {Names.AddUsing(found)}", found);
    }
}
