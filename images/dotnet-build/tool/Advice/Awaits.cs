using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;

namespace Gate.Advice;

/// <summary>A task in place of its result, and the reverse.</summary>
internal static class Awaits
{
    public static Tip? Missing(Site site)
    {
        if (Operands(site.Node).FirstOrDefault(operand => IsTaskForResult(site, operand)) is not { } task)
        {
            return null;
        }
        var isAsync = site.Model.GetEnclosingSymbol(task.SpanStart, site.Cancel) is IMethodSymbol method
            && (method.IsAsync || method.Name == WellKnownMemberNames.TopLevelStatementsEntryPointMethodName);
        var source = site.SymbolsOf(task).Where(site.Solution.Shows).Take(1).ToList();
        var where = source is [ILocalSymbol local] ? $"where `{local.Name}` gets its value" : "before it";
        return site.Tip($"This is a task, not its result. Put `await` {where}{(isAsync ? "" : ", and make the method async")}.", source);
    }

    public static Tip? Needless(Site site)
    {
        if (site.Node is not AwaitExpressionSyntax awaited || Members.NameAt(site.Node) is not null)
        {
            return null;
        }
        var source = site.SymbolsOf(awaited.Expression).Where(site.Solution.Shows).Take(1).ToList();
        return site.Tip($"{(source is [var only] ? site.Quote(only) : "This")} gives no task. Remove `await`.", source);
    }

    /// <summary>The expressions at an error whose type could be to blame.</summary>
    private static IEnumerable<ExpressionSyntax> Operands(SyntaxNode node)
    {
        SyntaxNode?[] operands = node switch
        {
            { Parent: MemberAccessExpressionSyntax access } => [access.Expression],
            MemberBindingExpressionSyntax => [node.FirstAncestorOrSelf<ConditionalAccessExpressionSyntax>()?.Expression],
            BinaryExpressionSyntax or PrefixUnaryExpressionSyntax or CastExpressionSyntax or ElementAccessExpressionSyntax => [.. node.ChildNodes()],
            AssignmentExpressionSyntax assignment => [assignment.Right],
            _ => [node, node.FirstAncestorOrSelf<IsPatternExpressionSyntax>()?.Expression],
        };
        return operands.OfType<ExpressionSyntax>();
    }

    private static bool IsTaskForResult(Site site, ExpressionSyntax expression)
    {
        var (type, target) = (site.TypeOf(expression), site.Model.GetTypeInfo(expression, site.Cancel).ConvertedType);
        var taskIsWanted = IsTask(target) && !SymbolEqualityComparer.Default.Equals(type, target);
        return IsTask(type) && !taskIsWanted && !site.SymbolsOf(expression).Any(symbol => symbol is ITypeSymbol);
    }

    private static bool IsTask(ITypeSymbol? type) =>
        type is INamedTypeSymbol { Name: nameof(Task) or nameof(ValueTask), Arity: 1 } && type.ContainingNamespace.ToDisplayString() == typeof(Task).Namespace;
}
