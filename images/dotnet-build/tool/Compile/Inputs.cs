using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Gate.Compile;

/// <summary>A source of a step, by its full path. It is a submitted file, or else one that the plan carries.</summary>
internal sealed record Source(PreparedStep Step, string Path, SubmittedFile? File)
{
    public SyntaxTree Parse() => File is null ? Step.Carried(Path).Tree : Trees.Parse(Path, File.Content, File.Digest, Step.ParseOptions);
}

/// <summary>One step's sources. They come from the request and the plan, and never from disk.</summary>
internal sealed class Inputs
{
    /// <summary>Stands for a project's sources in a fast build's plan.</summary>
    public const string Probe = "GateProbe.cs";

    private readonly PreparedStep _step;

    public Inputs(PreparedStep step, string root, Dictionary<string, SubmittedFile> files, bool probed)
    {
        var paths = probed ? Expand(step.Planned, root, files) : step.Planned.Sources.Concat(step.Confirming ? step.Planned.Generated : []);
        _step = step;
        Sources = [.. paths.Distinct().Select(path => new Source(step, path, Find(path)))];
        Files = [.. Sources.Select(source => source.File).OfType<SubmittedFile>()];

        // A file that the build rewrote is compiled as rewritten, and so does not count as submitted.
        SubmittedFile? Find(string path) => step.Planned.Carried.ContainsKey(path)
            ? null
            : files.GetValueOrDefault(Sdk.Relative(path, root) ?? "") ?? throw new UnsureException("a compilation names a source file that is not there");
    }

    public List<Source> Sources { get; }

    /// <summary>The submitted ones among the sources.</summary>
    public List<SubmittedFile> Files { get; }

    public IEnumerable<CarriedSource> Carried => Sources.Where(source => source.File is null).Select(source => _step.Carried(source.Path));

    public CSharpParseOptions ParseOptions => _step.ParseOptions;

    /// <summary>Parses them all.</summary>
    public Part Whole()
    {
        var trees = Sources.Count > 16 ? Sources.AsParallel().AsOrdered().Select(source => source.Parse()).AsEnumerable() : Sources.Select(source => source.Parse());
        var part = new Part([], [], []);
        foreach (var (source, tree) in Sources.Zip(trees))
        {
            part.Add(source, tree);
        }
        return part;
    }

    /// <summary>Puts the .cs files below the project where the probes were, in the order of MSBuild's globs.</summary>
    private static IEnumerable<string> Expand(Step step, string root, Dictionary<string, SubmittedFile> files)
    {
        var folder = Path.GetDirectoryName(step.Project)!;
        var own = files.Keys.Select(path => $"{root}/{path}")
            .Where(path => path.EndsWith(".cs", StringComparison.Ordinal) && Sdk.Relative(path, folder) is not null)
            .Order(StringComparer.OrdinalIgnoreCase);
        var first = step.Sources.Find(path => Path.GetFileName(path) == Probe) ?? throw new UnsureException("a project does not compile the files below it");
        return step.Sources.SelectMany(path => path == first ? own : Path.GetFileName(path) == Probe ? [] : (IEnumerable<string>)[path]);
    }
}
