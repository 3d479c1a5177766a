using Gate.Compile;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;
using Microsoft.CodeAnalysis.Text;

namespace Gate.Advice;

/// <summary>One step's compilation, with its submitted trees by their paths.</summary>
internal sealed record Project(Step Step, CSharpCompilation Compilation, Dictionary<string, SyntaxTree> Sources);

/// <summary>A plan's compilations, which refer to each other as source. They are bound only as far as advice needs.</summary>
internal sealed class Solution
{
    private readonly Dictionary<string, SubmittedFile> _files;
    private readonly Request _request;
    private readonly Dictionary<SyntaxTree, string> _paths = [];
    private readonly Dictionary<(Project, SyntaxTree), SemanticModel> _models = [];
    private readonly Dictionary<Project, CSharpCompilation> _outside = [];

    public Solution(PreparedPlan plan, Dictionary<string, SubmittedFile> files, Request request, CancellationToken cancel)
    {
        (_files, _request, Cancel) = (files, request, cancel);
        foreach (var step in plan.Steps)
        {
            var inputs = new Inputs(step, plan.Plan.Root, files, request.IsFastLane).Whole();
            var compilation = step.StartFromSource(index => Projects[index].Compilation).AddSyntaxTrees(inputs.Trees);
            Projects.Add(new Project(step.Planned, compilation, inputs.Submitted.ToDictionary(pair => pair.Value, pair => pair.Key)));
            foreach (var (tree, path) in inputs.Submitted)
            {
                _paths[tree] = path;
            }
        }
    }

    public List<Project> Projects { get; } = [];

    public CancellationToken Cancel { get; }

    public bool HasHiddenFiles => _request.Hidden.Count > 0;

    /// <summary>Null for an error that is not in a submitted file, or whose place a #line directive may have changed.</summary>
    public Site? SiteOf(Finding error)
    {
        var project = Projects.Find(p => p.Sources.ContainsKey(error.Path ?? ""));
        if (project?.Sources[error.Path!] is not { } tree || tree.GetLineMappings(Cancel).Any() || error.Line < 1 || error.Column < 1)
        {
            return null;
        }
        var lines = tree.GetText(Cancel).Lines;
        if (error.EndLine < error.Line || error.EndLine > lines.Count)
        {
            return null;
        }
        var (start, end) = (lines[error.Line - 1].Start + error.Column - 1, lines[error.EndLine - 1].Start + error.EndColumn - 1);
        if (end < start || end > tree.Length)
        {
            return null;
        }
        if (!_models.TryGetValue((project, tree), out var model))
        {
            model = _models[(project, tree)] = project.Compilation.GetSemanticModel(tree);
        }
        return new Site(this, project, model, tree.GetRoot(Cancel).FindNode(TextSpan.FromBounds(start, end), getInnermostNodeForTie: true), error);
    }

    /// <summary>The path of a place in a submitted file that is not hidden, or null.</summary>
    public string? ShownPath(Location place) =>
        place.SourceTree is { } tree && _paths.TryGetValue(tree, out var path) && !_request.Hidden.Contains(path) ? path : null;

    /// <summary>
    /// Whether advice may name the symbol. It is the one guard on hidden files: a symbol must be declared in a
    /// submitted file that is not hidden, or come from the image or the feed.
    /// </summary>
    public bool Shows(ISymbol symbol) => symbol.Locations.Any(place => ShownPath(place) is not null || place.IsInMetadata && IsPublished(symbol));

    public bool IsGuarded(string path) => _request.Guarded.Contains(path);

    /// <summary>The project file that lies nearest above a submitted file.</summary>
    public string? ProjectFileOf(string path) =>
        _request.Projects.Where(p => path.StartsWith(p[..(p.LastIndexOf('/') + 1)], StringComparison.Ordinal)).MaxBy(p => p.LastIndexOf('/'));

    /// <summary>The submitted sources that a project neither compiles nor refers to.</summary>
    public CSharpCompilation Outside(Project project)
    {
        if (!_outside.TryGetValue(project, out var outside))
        {
            var seen = Within(project).SelectMany(p => p.Sources.Keys).ToHashSet();
            var trees = new List<SyntaxTree>();
            foreach (var file in _files.Values.Where(f => f.Path.EndsWith(".cs", StringComparison.OrdinalIgnoreCase) && !seen.Contains(f.Path)))
            {
                trees.Add(Trees.Parse(file.Path, file.Content, file.Digest, Trees.DefaultOptions));
                _paths[trees[^1]] = file.Path;
            }
            outside = _outside[project] = CSharpCompilation.Create("outside", trees);
        }
        return outside;
    }

    /// <summary>A project, and those that it refers to.</summary>
    public IEnumerable<Project> Within(Project project) =>
        project.Step.References.Where(r => r.From is not null).Select(r => Projects[r.From!.Step]).Prepend(project);

    private bool IsPublished(ISymbol symbol) => !HasHiddenFiles || symbol.ContainingAssembly is { } assembly
        && Projects.Any(p => p.Compilation.GetMetadataReference(assembly) is PortableExecutableReference { FilePath: { } path } && Sdk.Holds(path));
}
