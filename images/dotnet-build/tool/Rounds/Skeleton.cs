using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.Text;

namespace Gate.Rounds;

/// <summary>A source file without the bodies that no other file can depend on.</summary>
internal sealed class Skeleton
{
    private readonly List<TextChange> _cuts = [];

    public Skeleton(CompilationUnitSyntax root)
    {
        Visit(root.Members);
        var (source, text, from) = (root.SyntaxTree.GetText(), new StringBuilder(), 0);
        foreach (var cut in _cuts)
        {
            text.Append(source.ToString(TextSpan.FromBounds(from, cut.Span.Start))).Append(cut.NewText);
            from = cut.Span.End;
        }
        Text = text.Append(source.ToString(TextSpan.FromBounds(from, source.Length))).ToString();
    }

    public string Text { get; }

    /// <summary>The spans of the source that it lacks, in order.</summary>
    public IEnumerable<TextSpan> Cuts => _cuts.Select(cut => cut.Span);

    private void Visit(SyntaxList<MemberDeclarationSyntax> members)
    {
        foreach (var member in members)
        {
            switch (member)
            {
                case BaseNamespaceDeclarationSyntax space:
                    Visit(space.Members);
                    break;
                // A struct's bodies stay: by capturing a parameter, one adds a field, and so changes what kind of struct it is.
                case TypeDeclarationSyntax type when type.Kind() is not (SyntaxKind.StructDeclaration or SyntaxKind.RecordStructDeclaration):
                    Visit(type.Members);
                    break;
                case GlobalStatementSyntax statement:
                    Cut(statement, "");
                    break;
                case BaseMethodDeclarationSyntax method:
                    CutBody(method.Body, method.ExpressionBody);
                    break;
                case BasePropertyDeclarationSyntax property when !property.DescendantNodes().OfType<FieldExpressionSyntax>().Any():
                    CutBody(null, property.ChildNodes().OfType<ArrowExpressionClauseSyntax>().FirstOrDefault());
                    foreach (var accessor in property.AccessorList?.Accessors ?? default)
                    {
                        CutBody(accessor.Body, accessor.ExpressionBody);
                    }
                    break;
            }
        }
    }

    private void CutBody(BlockSyntax? block, ArrowExpressionClauseSyntax? arrow)
    {
        if (block is not null)
        {
            var iterates = block.DescendantNodes(node => node is StatementSyntax and not LocalFunctionStatementSyntax or not (ExpressionSyntax or StatementSyntax))
                .OfType<YieldStatementSyntax>().Any();
            Cut(block, iterates ? "{ yield break; }" : "{ throw null; }");
        }
        else if (arrow is not null)
        {
            Cut(arrow.Expression, "throw null");
        }
    }

    /// <summary>A directive holds beyond the body that it is in, so such a body stays.</summary>
    private void Cut(SyntaxNode node, string replacement)
    {
        if (!node.ContainsDirectives)
        {
            _cuts.Add(new TextChange(node.Span, replacement));
        }
    }
}
