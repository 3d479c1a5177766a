using Microsoft.CodeAnalysis;

namespace Gate.Compile;

/// <summary>What is wanted of a compilation besides its diagnostics: nothing, what other projects compile against, or a program.</summary>
internal enum Needs
{
    Nothing,
    Reference,
    Everything,
}

/// <summary>The trees of one compilation.</summary>
/// <param name="Trees">All of them, in order.</param>
/// <param name="Submitted">Those that hold a submitted file's own bytes, with its path.</param>
/// <param name="Context">Those that only declare what the others need, and whose warnings mean nothing.</param>
internal sealed record Part(List<SyntaxTree> Trees, Dictionary<SyntaxTree, string> Submitted, HashSet<SyntaxTree> Context)
{
    public void Add(Source source, SyntaxTree tree)
    {
        Trees.Add(tree);
        if (source.File is { } file)
        {
            Submitted[tree] = file.Path;
        }
    }

    public void AddContext(SyntaxTree tree)
    {
        Trees.Add(tree);
        Context.Add(tree);
    }
}

/// <summary>One run of the compiler over a part. Its findings are by the submitted file that they are in, and those in none are under the empty path.</summary>
internal sealed record Pass(Outcome Outcome, ILookup<string, Finding> ByFile, List<Finding> Displaced, HashSet<string> Active)
{
    /// <summary>Whether all its methods were compiled, and all its findings are in submitted files.</summary>
    public bool IsByFile => Outcome.Lowered && !ByFile.Contains("");

    public StepResult Result => new(Outcome.Products, Outcome.Complete, Outcome.Stage, [.. ByFile.SelectMany(findings => findings)], Displaced, [.. Active]);
}
