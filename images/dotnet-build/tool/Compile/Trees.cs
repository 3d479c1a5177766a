using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Gate.Compile;

/// <summary>Parses sources, and keeps recent trees. A tree is found only by the digest of its own text.</summary>
internal static class Trees
{
    // In bytes of source. A tree takes some twenty times that.
    private static readonly Recent<(string Path, string Digest, CSharpParseOptions Options), SyntaxTree> s_trees = new(6 << 20);

    /// <summary>The default project's, as far as they decide what a file's statements are.</summary>
    public static CSharpParseOptions DefaultOptions { get; } = new(documentationMode: DocumentationMode.None, preprocessorSymbols: ["DEBUG", "TRACE", "NET", "NETCOREAPP", "NET10_0", .. Enumerable.Range(5, 6).Select(n => $"NET{n}_0_OR_GREATER")]);

    public static SyntaxTree Parse(string path, byte[] content, string? digest, CSharpParseOptions options)
    {
        SyntaxTree Make() => CSharpSyntaxTree.ParseText(Roslyn.Decode(content), options, path);
        return digest is null ? Make() : s_trees.Get((path, digest, options), Make, content.Length + 256);
    }

    public static bool HasTopLevelStatements(SyntaxTree tree) => tree.GetCompilationUnitRoot().Members.Any(SyntaxKind.GlobalStatement);

    public static bool HasAttributedDeclaration(SyntaxTree tree) =>
        tree.GetRoot().DescendantNodes().Any(node => node.IsKind(SyntaxKind.AttributeList) && !node.Parent.IsKind(SyntaxKind.CompilationUnit));

    /// <summary>Whether the file has code, and #if leaves none of it.</summary>
    public static bool IsSwitchedOff(SyntaxTree tree)
    {
        var root = tree.GetCompilationUnitRoot();
        return root.ContainsDirectives
            && root.AttributeLists.Count == 0
            && !root.Usings.Any(u => u.GlobalKeyword.IsKind(SyntaxKind.GlobalKeyword))
            && root.Members.All(IsEmptyNamespace)
            && root.DescendantTrivia().Any(trivia => trivia.IsKind(SyntaxKind.DisabledTextTrivia) && SyntaxFactory.ParseTokens(trivia.ToString()).Skip(1).Any());
    }

    private static bool IsEmptyNamespace(MemberDeclarationSyntax member) => member is BaseNamespaceDeclarationSyntax space && space.Members.All(IsEmptyNamespace);
}
