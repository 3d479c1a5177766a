using Microsoft.CodeAnalysis;

namespace Gate.Advice;

/// <summary>An error, with the syntax at its place. It also words symbols and their places for a tip.</summary>
internal sealed record Site(Solution Solution, Project Project, SemanticModel Model, SyntaxNode Node, Finding Error)
{
    private const int MaxPlaces = 4;
    private const int MaxSignature = 240;

    private static readonly SymbolDisplayFormat s_signature = new(
        typeQualificationStyle: SymbolDisplayTypeQualificationStyle.NameAndContainingTypes,
        genericsOptions: SymbolDisplayGenericsOptions.IncludeTypeParameters | SymbolDisplayGenericsOptions.IncludeTypeConstraints,
        memberOptions: SymbolDisplayMemberOptions.IncludeType | SymbolDisplayMemberOptions.IncludeParameters | SymbolDisplayMemberOptions.IncludeRef,
        parameterOptions: SymbolDisplayParameterOptions.IncludeType | SymbolDisplayParameterOptions.IncludeName | SymbolDisplayParameterOptions.IncludeModifiers,
        propertyStyle: SymbolDisplayPropertyStyle.ShowReadWriteDescriptor,
        miscellaneousOptions: SymbolDisplayMiscellaneousOptions.UseSpecialTypes | SymbolDisplayMiscellaneousOptions.EscapeKeywordIdentifiers
            | SymbolDisplayMiscellaneousOptions.IncludeNullableReferenceTypeModifier);

    public Compilation Compilation => Project.Compilation;

    public CancellationToken Cancel => Solution.Cancel;

    public ITypeSymbol? TypeOf(SyntaxNode node) => Model.GetTypeInfo(node, Cancel).Type is { TypeKind: not TypeKind.Error } type ? type : null;

    /// <summary>The symbol that a node names or, if it names none, those that came close.</summary>
    public IEnumerable<ISymbol> SymbolsOf(SyntaxNode node)
    {
        var info = Model.GetSymbolInfo(node, Cancel);
        return info.Symbol is { } symbol ? [symbol] : info.CandidateSymbols;
    }

    /// <summary>A symbol as it is declared, in backticks. A default value may be a hidden constant's, so beside hidden files it is left out.</summary>
    public string Quote(ISymbol symbol, string modifiers = "")
    {
        var optional = Solution.HasHiddenFiles ? SymbolDisplayParameterOptions.IncludeOptionalBrackets : SymbolDisplayParameterOptions.IncludeDefaultValue;
        var text = symbol switch
        {
            INamespaceOrTypeSymbol or IFieldSymbol { ContainingType.TypeKind: TypeKind.Enum } or ILocalSymbol or IParameterSymbol => symbol.Name,
            _ => modifiers + (symbol.IsStatic ? "static " : "") + symbol.ToDisplayString(s_signature.AddParameterOptions(optional)),
        };
        return text.Length > MaxSignature ? $"`{text[..MaxSignature]}…`" : $"`{text}`";
    }

    /// <summary>Quotes the first few, and counts the rest.</summary>
    public string List(IReadOnlyCollection<ISymbol> symbols, int most) =>
        string.Join(", ", symbols.Take(most).Select(s => Quote(s))) + (symbols.Count > most ? $", and {symbols.Count - most} more" : "");

    public IEnumerable<Place> Places(ISymbol symbol) => Places(symbol.Locations, $"{Quote(symbol)} is declared here");

    public IEnumerable<Place> Places(IEnumerable<Location> locations, string message)
    {
        foreach (var location in locations)
        {
            if (Solution.ShownPath(location) is { } path && !location.SourceTree!.GetLineMappings(Cancel).Any())
            {
                var start = location.GetLineSpan().StartLinePosition;
                yield return new Place(path, start.Line + 1, start.Character + 1, message);
            }
        }
    }

    public Tip Tip(string hint, IEnumerable<ISymbol> about) => Tip(hint, about.SelectMany(Places));

    public Tip Tip(string hint, IEnumerable<Place> places) =>
        new(hint, [.. places.Where(p => (p.Path, p.Line, p.Column) != (Error.Path, Error.Line, Error.Column)).Distinct().Take(MaxPlaces)]);
}
