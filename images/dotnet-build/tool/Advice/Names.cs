using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Gate.Advice;

/// <summary>A name that is not in scope: the using, reference or package that brings it, or else a near one.</summary>
internal static class Names
{
    private const int MaxOffered = 3;

    public static Tip? MissingType(Site site)
    {
        if (site.Node.FirstAncestorOrSelf<UsingDirectiveSyntax>() is { Alias: null, Name: { } space } directive && directive.StaticKeyword.RawKind == 0)
        {
            return MissingNamespace(site, space);
        }
        var node = site.Node switch { QualifiedNameSyntax qualified => qualified.Right, MemberAccessExpressionSyntax access => access.Name, var other => other };
        if (node is not SimpleNameSyntax name)
        {
            return null;
        }
        var wanted = new Wanted(name.Identifier.ValueText, IsNamespace: false, IsAttribute: name.Parent is AttributeSyntax);
        return OutOfScope(site, wanted) ?? InOtherProject(site, wanted.Name, SymbolFilter.Type | SymbolFilter.Namespace)
            ?? Packages.WellKnown(site, wanted) ?? Offer(site, OwnTypes(site).NearTo(wanted.Name)) ?? Packages.AtHand(site, wanted);
    }

    public static Tip? MissingValue(Site site)
    {
        if (site.Node is not SimpleNameSyntax name)
        {
            return null;
        }
        var text = name.Identifier.ValueText;
        var couldBeType = name.Parent is MemberAccessExpressionSyntax access && access.Expression == name && char.IsUpper(text.FirstOrDefault());
        if (couldBeType && MissingType(site) is { } asType)
        {
            return asType;
        }
        var inScope = site.Model.LookupSymbols(name.SpanStart).Where(s => s is not INamespaceSymbol && !s.IsImplicitlyDeclared && IsOwn(site, s));
        var enclosing = site.Model.GetEnclosingSymbol(name.SpanStart, site.Cancel)?.ContainingType;
        var couldBeMember = enclosing is not null && (name.Parent is InvocationExpressionSyntax || !char.IsLower(text.FirstOrDefault()));
        return Offer(site, inScope.NearTo(text)) ?? (couldBeMember && !couldBeType ? Members.Instead(site, name, enclosing!) : null);
    }

    /// <summary>Ends a sentence with the usings that bring the symbols into scope.</summary>
    public static string AddUsing(IEnumerable<ISymbol> symbols)
    {
        var spaces = symbols.Select(s => (Own: s.Locations[0].IsInSource, Name: s.ContainingNamespace.ToDisplayString()))
            .OrderBy(s => !s.Own).ThenBy(s => s.Name.Length).ThenBy(s => s.Name, StringComparer.Ordinal).Select(s => s.Name).Distinct();
        return $"add {string.Join(" or ", spaces.Take(MaxOffered).Select(space => $"`using {space};`"))}.";
    }

    /// <summary>A type, a namespace or an extension method in a submitted file that this project cannot see.</summary>
    public static Tip? InOtherProject(Site site, string name, SymbolFilter kinds, Func<ISymbol, bool>? fits = null)
    {
        var found = site.Solution.Outside(site.Project).GetSymbolsWithName(name, kinds, site.Cancel)
            .Where(s => s is INamespaceOrTypeSymbol or IMethodSymbol { IsExtensionMethod: true } && (fits?.Invoke(s) ?? true));
        if (found.SelectMany(site.Places).OrderBy(p => p.Path, StringComparer.Ordinal).FirstOrDefault() is not { } place)
        {
            return null;
        }
        var (here, there) = (site.Solution.ProjectFileOf(site.Error.Path!), site.Solution.ProjectFileOf(place.Path));
        if (here is null || there is null || here == there)
        {
            return site.Tip($"It is declared in {place.Path}, which this project does not compile.", [place]);
        }
        var project = new Place(here, 1, 1, "this project lacks the reference");
        var include = Path.GetRelativePath(Path.GetDirectoryName("/" + here)!, "/" + there);
        return site.Tip($"It is declared in the project {there}. Add `<ProjectReference Include=\"{include}\" />` to {here}.", [place, project]);
    }

    private static Tip? MissingNamespace(Site site, NameSyntax space)
    {
        var words = space.DescendantNodesAndSelf().OfType<SimpleNameSyntax>().Select(name => name.Identifier.ValueText).ToList();
        var wanted = new Wanted(string.Join('.', words), IsNamespace: true);
        var own = OwnTypes(site).Select(type => type.ContainingNamespace).Where(s => !s.IsGlobalNamespace).Select(s => s.ToDisplayString()).Distinct()
            .OrderByDescending(name => Likeness.Of(wanted.Name, name)).ThenBy(name => name, StringComparer.Ordinal).Take(MaxOffered).ToList();
        var others = own.Count > 0 ? $" The submission's types are in {string.Join(", ", own.Select(name => $"`{name}`"))}." : "";
        return InOtherProject(site, words[^1], SymbolFilter.Namespace, s => s.ToDisplayString() == wanted.Name)
            ?? Packages.AtHand(site, wanted) ?? Packages.WellKnown(site, wanted)
            ?? new Tip($"No source, framework or referenced package has this namespace.{others}", []);
    }

    private static Tip? OutOfScope(Site site, Wanted wanted)
    {
        var found = Catalog.TypesIn(site.Compilation, assembly => wanted.TypeNames.Any(assembly.TypeNames.Contains))
            .Where(type => wanted.TypeNames.Contains(type.Name) && !type.ContainingNamespace.IsGlobalNamespace)
            .Where(type => site.Solution.Shows(type) && site.Model.IsAccessible(site.Node.SpanStart, type)).ToList();
        if (found.Count == 0)
        {
            var nested = OwnTypes(site).Where(type => type.Name == wanted.Name && type.ContainingType is not null).Take(1).ToList();
            return nested.Count == 0 ? null : site.Tip($"It is a nested type; write `{nested[0].ToDisplayString()}`.", nested);
        }
        // The submission's own type is the one that was meant.
        found = found.Exists(type => IsOwn(site, type)) ? found.FindAll(type => IsOwn(site, type)) : found;
        return site.Error.Code == "CS0234"
            ? site.Tip($"A type of that name exists: `{found[0].ToDisplayString()}`.", found)
            : site.Tip($"A type of that name exists; {AddUsing(found)}", found);
    }

    private static IEnumerable<INamedTypeSymbol> OwnTypes(Site site) => site.Solution.Within(site.Project)
        .SelectMany(project => project.Compilation.GetSymbolsWithName(_ => true, SymbolFilter.Type, site.Cancel))
        .OfType<INamedTypeSymbol>().Where(type => !type.IsImplicitlyDeclared && IsOwn(site, type));

    private static bool IsOwn(Site site, ISymbol symbol) => symbol.Locations.Any(place => site.Solution.ShownPath(place) is not null);

    private static Tip? Offer(Site site, IEnumerable<ISymbol> near)
    {
        var offered = near.Take(MaxOffered).ToList();
        return offered.Count == 0 ? null : site.Tip($"Did you mean {string.Join(" or ", offered.Select(s => site.Quote(s)))}?", offered);
    }
}
