using Microsoft.CodeAnalysis;

namespace Gate.Compile;

/// <summary>A file of the request, by its submitted path.</summary>
internal sealed record SubmittedFile(string Path, string? Digest, ArraySegment<byte> Content)
{
    public static Dictionary<string, SubmittedFile> Split(Request request, byte[] body)
    {
        var files = new Dictionary<string, SubmittedFile>();
        var offset = request.PlanSize;
        foreach (var file in request.Files)
        {
            files[file.Path] = new SubmittedFile(file.Path, file.Digest, new ArraySegment<byte>(body, offset, file.Size));
            offset += file.Size;
        }
        return files;
    }
}

/// <summary>One step's sources. They come from the request and the plan, and never from disk.</summary>
internal sealed class Inputs
{
    /// <summary>Stands for a project's sources in a fast build's plan.</summary>
    public const string Probe = "GateProbe.cs";

    public Inputs(PreparedStep step, string root, Dictionary<string, SubmittedFile> files, bool probed)
    {
        var paths = probed ? Expand(step.Planned, root, files) : step.Planned.Sources.Concat(step.Confirming ? step.Planned.Generated : []);
        var sources = paths.Distinct().Select(path => (Path: path, File: Find(path))).ToList();
        var trees = new SyntaxTree[sources.Count];
        void Parse(int i) => trees[i] = sources[i].File is { } file
            ? Trees.Parse(sources[i].Path, file.Content, file.Digest, step.ParseOptions)
            : step.CarriedTree(sources[i].Path);
        if (sources.Count > 16)
        {
            Parallel.For(0, trees.Length, Parse);
        }
        else
        {
            Enumerable.Range(0, trees.Length).ToList().ForEach(Parse);
        }
        All = trees;
        Submitted = trees.Zip(sources).Where(pair => pair.Second.File is not null).ToDictionary(pair => pair.First, pair => pair.Second.File!.Path);

        // A file that the build rewrote is compiled as rewritten, and so does not count as submitted.
        SubmittedFile? Find(string path) => step.Planned.Carried.ContainsKey(path)
            ? null
            : files.GetValueOrDefault(Sdk.Relative(path, root) ?? "") ?? throw new UnsureException("a compilation names a source file that is not there");
    }

    public SyntaxTree[] All { get; }

    /// <summary>The trees that hold a submitted file's own bytes, with its path.</summary>
    public Dictionary<SyntaxTree, string> Submitted { get; }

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
