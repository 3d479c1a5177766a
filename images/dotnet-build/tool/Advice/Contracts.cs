using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Gate.Advice;

/// <summary>A type that does not keep to its interfaces or its base: the signature to write.</summary>
internal static class Contracts
{
    private const int MaxListed = 6;

    public static Tip? Unimplemented(Site site)
    {
        if (site.Node.FirstAncestorOrSelf<TypeDeclarationSyntax>() is not { } declaration || site.Model.GetDeclaredSymbol(declaration, site.Cancel) is not { } type)
        {
            return null;
        }
        // A type's errors all lie at one place. Each is matched to the member whose name the compiler has put in it.
        var lacking = (site.Error.Code == "CS0534" ? NotOverridden(type) : NotImplemented(type)).ToList();
        var named = lacking.Find(m => site.Error.Message.Contains($"'{m.ToDisplayString(SymbolDisplayFormat.CSharpShortErrorMessageFormat)}'", StringComparison.Ordinal))
            ?? lacking.Find(m => site.Error.Message.Contains($".{Whole(m).Name}", StringComparison.Ordinal));
        if (named is null || !site.Solution.Shows(named))
        {
            return null;
        }
        var member = Whole(named);
        var attempt = type.GetMembers().Where(m => !m.IsImplicitlyDeclared && m.CanBeReferencedByName && site.Solution.Shows(m) && !Fulfils(type, m))
            .NearTo(member.Name).Take(1).ToList();
        var modifiers = member.ContainingType.TypeKind == TypeKind.Interface ? "public " : Access(member) + "override ";
        var instead = attempt is [var have] ? $" It has {site.Quote(have, Access(have))}." : "";
        return site.Tip($"`{type.Name}` needs {site.Quote(member, modifiers)}.{instead}", attempt.Prepend(member));
    }

    /// <summary>What an override, or an explicit implementation, could have meant.</summary>
    public static Tip? Overridable(Site site)
    {
        if (site.Node.FirstAncestorOrSelf<MemberDeclarationSyntax>() is not { } declaration || site.Model.GetDeclaredSymbol(declaration, site.Cancel) is not { } member)
        {
            return null;
        }
        var isExplicit = site.Error.Code == "CS0539";
        var name = member.Name[(member.Name.LastIndexOf('.') + 1)..];
        var types = isExplicit ? member.ContainingType.AllInterfaces : Bases(member.ContainingType);
        var offered = types.SelectMany(type => type.GetMembers()).Where(m => m.CanBeReferencedByName && !m.IsImplicitlyDeclared && site.Solution.Shows(m))
            .Where(m => m.Name == name || (m.IsAbstract || m.IsVirtual) && m.ContainingType.SpecialType != SpecialType.System_Object)
            .OrderByDescending(m => Likeness.Of(name, m.Name)).Take(MaxListed).ToList();
        var quoted = offered.Select(m => site.Quote(m, isExplicit ? "" : Access(m) + (m.IsAbstract ? "abstract " : m.IsVirtual ? "virtual " : "")));
        return offered.Count == 0 ? null : site.Tip($"Its {(isExplicit ? "interfaces have" : "base has")} {string.Join(", ", quoted)}.", offered.Take(1));
    }

    public static string Access(ISymbol member) => SyntaxFacts.GetText(member.DeclaredAccessibility) + " ";

    private static IEnumerable<ISymbol> NotImplemented(INamedTypeSymbol type) => type.AllInterfaces.SelectMany(contract => contract.GetMembers())
        .Where(member => member.IsAbstract && type.FindImplementationForInterfaceMember(member) is null);

    private static IEnumerable<ISymbol> NotOverridden(INamedTypeSymbol type) => Bases(type).SelectMany(parent => parent.GetMembers()).Where(member => member.IsAbstract);

    private static IEnumerable<INamedTypeSymbol> Bases(INamedTypeSymbol type)
    {
        for (var parent = type.BaseType; parent is not null; parent = parent.BaseType)
        {
            yield return parent;
        }
    }

    /// <summary>The property or event of an accessor, or else the member itself.</summary>
    private static ISymbol Whole(ISymbol member) => (member as IMethodSymbol)?.AssociatedSymbol ?? member;

    private static bool Fulfils(INamedTypeSymbol type, ISymbol member) => type.AllInterfaces.SelectMany(contract => contract.GetMembers(member.Name))
        .Any(wanted => SymbolEqualityComparer.Default.Equals(type.FindImplementationForInterfaceMember(wanted), member));
}
