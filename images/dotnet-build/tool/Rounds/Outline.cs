using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Gate.Rounds;

/// <summary>
/// A top-level name, with the last part of its namespace. A file can reach it only if it has both words, or a global
/// using has the second. The global namespace is empty.
/// </summary>
internal readonly record struct Name(string Space, string Word);

/// <summary>What a file declares and which words it has, from its syntax alone. It errs towards more dependencies.</summary>
internal sealed class Outline
{
    private const string AttributeSuffix = "Attribute";

    private readonly Lazy<SyntaxTree> _skeletonTree;
    private readonly string _skeleton;

    public Outline(SyntaxTree tree)
    {
        var root = tree.GetCompilationUnitRoot();
        var skeleton = new Skeleton(root);
        var (text, path, options) = (skeleton.Text, tree.FilePath, (CSharpParseOptions)tree.Options);
        _skeleton = text;
        _skeletonTree = new(() => CSharpSyntaxTree.ParseText(SourceText.From(text, System.Text.Encoding.UTF8), options, path));
        IsOpaque = tree.GetDiagnostics().Any(d => d.Severity == DiagnosticSeverity.Error) || root.ContainsDirective(SyntaxKind.PragmaChecksumDirectiveTrivia);
        ReadWords(root, skeleton);
        var globalUsings = root.Usings.Where(u => u.GlobalKeyword.IsKind(SyntaxKind.GlobalKeyword)).ToList();
        GlobalWords = [.. globalUsings.SelectMany(u => u.DescendantTokens()).Select(token => token.ValueText)];
        IsPervasive = globalUsings.Count > 0 || root.AttributeLists.Count > 0;
        ReadNamespace(root.Members, "", "");
    }

    public HashSet<Name> Declares { get; } = [];

    /// <summary>The full names of its namespaces, and of those around them.</summary>
    public HashSet<string> Namespaces { get; } = [];

    /// <summary>All its identifiers, those outside of bodies, and those of its global usings.</summary>
    public HashSet<string> Words { get; } = [];

    public HashSet<string> SurfaceWords { get; } = [];

    public List<string> GlobalWords { get; }

    /// <summary>The fields that only an assignment in some other file may save from a warning.</summary>
    public HashSet<string> SharedFields { get; } = [];

    public bool HasPartialType { get; private set; }

    public bool HasEntryPoint { get; private set; }

    /// <summary>It can bear on a file that does not name it: by an extension, a global using, or a type that the compiler itself looks for.</summary>
    public bool IsPervasive { get; private set; }

    /// <summary>
    /// Its effects cannot be followed by names. A reference that the compiler loses sight of counts as a use of all its
    /// type's fields, an interceptor names its call by position, CLS compliance ignores letter case, and a route's
    /// mistakes are reported at its handler.
    /// </summary>
    public bool IsOpaque { get; private set; }

    public SyntaxTree SkeletonTree => _skeletonTree.Value;

    public bool HasSurfaceOf(Outline other) => _skeleton == other._skeleton && Declares.SetEquals(other.Declares);

    private void ReadWords(CompilationUnitSyntax root, Skeleton skeleton)
    {
        var cuts = new Queue<TextSpan>(skeleton.Cuts);
        foreach (var token in root.DescendantTokens(descendIntoTrivia: true))
        {
            IsOpaque |= token.IsKind(SyntaxKind.ExternKeyword) || LetsReferenceGo(token.Parent) || RoutesToMethod(token);
            if (!token.IsKind(SyntaxKind.IdentifierToken))
            {
                continue;
            }
            while (cuts.TryPeek(out var passed) && passed.End <= token.SpanStart)
            {
                cuts.Dequeue();
            }
            Words.Add(token.ValueText);
            if (!cuts.TryPeek(out var next) || token.SpanStart < next.Start)
            {
                SurfaceWords.Add(token.ValueText);
            }
        }
        IsOpaque |= Words.Overlaps(["dynamic", "InterceptsLocation", "InterceptsLocationAttribute", "CLSCompliant", "CLSCompliantAttribute"]);
    }

    private static bool LetsReferenceGo(SyntaxNode? node) =>
        node is FunctionPointerTypeSyntax or RefExpressionSyntax or MakeRefExpressionSyntax || node.IsKind(SyntaxKind.AddressOfExpression);

    private static bool RoutesToMethod(SyntaxToken token) =>
        token.ValueText is "Map" or "MapGet" or "MapPost" or "MapPut" or "MapPatch" or "MapDelete" or "MapMethods" or "MapFallback"
        && token.Parent?.FirstAncestorOrSelf<InvocationExpressionSyntax>()?.ArgumentList.Arguments is { Count: > 1 } arguments
        && !arguments.Any(argument => argument.Expression is AnonymousFunctionExpressionSyntax);

    private void ReadNamespace(SyntaxList<MemberDeclarationSyntax> members, string full, string last)
    {
        foreach (var member in members)
        {
            switch (member)
            {
                case BaseNamespaceDeclarationSyntax space:
                    var (inner, word) = (full, last);
                    foreach (var token in space.Name.DescendantTokens().Where(token => token.IsKind(SyntaxKind.IdentifierToken)))
                    {
                        IsPervasive |= inner.Length == 0 && token.ValueText is "System" or "Microsoft";
                        (inner, word) = (inner.Length == 0 ? token.ValueText : $"{inner}.{token.ValueText}", token.ValueText);
                        Namespaces.Add(inner);
                    }
                    ReadNamespace(space.Members, inner, word);
                    break;
                case GlobalStatementSyntax statement:
                    ReadTopLevel(statement);
                    break;
                case BaseTypeDeclarationSyntax type:
                    Declare(last, type.Identifier.ValueText);
                    ReadType(type, exported: true);
                    break;
                case DelegateDeclarationSyntax type:
                    Declare(last, type.Identifier.ValueText);
                    break;
                default:
                    IsOpaque = true;
                    break;
            }
        }
    }

    private void Declare(string space, string word)
    {
        Declares.Add(new Name(space, word));
        if (word.EndsWith(AttributeSuffix, StringComparison.Ordinal))
        {
            Declares.Add(new Name(space, word[..^AttributeSuffix.Length]));
        }
    }

    /// <summary>Top-level statements are a part of the class Program, and their variables hide names in every file.</summary>
    private void ReadTopLevel(GlobalStatementSyntax statement)
    {
        (HasEntryPoint, HasPartialType) = (true, true);
        Declare("", WellKnownMemberNames.TopLevelStatementsEntryPointTypeName);
        Words.Add(WellKnownMemberNames.TopLevelStatementsEntryPointTypeName);
        foreach (var node in statement.Statement.DescendantNodesAndSelf(node => node is not BlockSyntax))
        {
            var identifier = node switch
            {
                VariableDeclaratorSyntax variable => variable.Identifier,
                SingleVariableDesignationSyntax variable => variable.Identifier,
                LocalFunctionStatementSyntax function => function.Identifier,
                LabeledStatementSyntax label => label.Identifier,
                _ => default,
            };
            if (identifier != default)
            {
                Declares.Add(new Name("", identifier.ValueText));
            }
        }
    }

    private void ReadType(BaseTypeDeclarationSyntax type, bool exported)
    {
        exported &= type.Modifiers.Any(SyntaxKind.PublicKeyword);
        HasPartialType |= type.Modifiers.Any(SyntaxKind.PartialKeyword);
        IsPervasive |= type.IsKind(SyntaxKind.ExtensionBlockDeclaration);
        foreach (var member in (type as TypeDeclarationSyntax)?.Members ?? default)
        {
            switch (member)
            {
                case BaseTypeDeclarationSyntax nested:
                    ReadType(nested, exported);
                    break;
                case MethodDeclarationSyntax method:
                    HasEntryPoint |= method.Identifier.ValueText == WellKnownMemberNames.EntryPointMethodName;
                    IsPervasive |= method.ParameterList.Parameters.Any(parameter => parameter.Modifiers.Any(SyntaxKind.ThisKeyword));
                    break;
                case FieldDeclarationSyntax field when IsShared(field, type, exported):
                    SharedFields.UnionWith(field.Declaration.Variables.Where(v => v.Initializer is null).Select(v => v.Identifier.ValueText));
                    break;
            }
        }
    }

    private static bool IsShared(FieldDeclarationSyntax field, BaseTypeDeclarationSyntax type, bool exported)
    {
        var modifiers = field.Modifiers;
        var open = modifiers.Any(SyntaxKind.PublicKeyword) || modifiers.Any(SyntaxKind.ProtectedKeyword) || type is InterfaceDeclarationSyntax;
        return modifiers.Any(SyntaxKind.InternalKeyword) || open && (!exported || modifiers.Any(SyntaxKind.PrivateKeyword));
    }
}
