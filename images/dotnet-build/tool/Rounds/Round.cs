using Gate.Compile;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp;

namespace Gate.Rounds;

/// <summary>
/// Compiles a project of many files at the cost of what has changed since a similar one. The part that it compiles goes
/// through generators, analyzers and emit as a whole project does. Wherever that could differ, it compiles the whole.
/// </summary>
internal sealed class Round
{
    /// <summary>With fewer files there is nothing to gain.</summary>
    public const int LeastFiles = 8;

    /// <summary>An assembly's strings must fit 16 MiB together, which only a whole compilation can tell.</summary>
    private const long MaxEmitted = 12 << 20;

    private readonly Inputs _inputs;
    private readonly Func<Part, Needs, Pass> _compile;
    private readonly string _key;
    private readonly Record? _earlier;
    private readonly Dictionary<string, Version> _versions;

    public Round(string key, Inputs inputs, Func<Part, Needs, Pass> compile)
    {
        (_key, _inputs, _compile) = (key, inputs, compile);
        _earlier = Record.Nearest(key, inputs.Files);
        _versions = inputs.Sources.Where(source => source.File is not null).ToDictionary(
            source => source.File!.Path,
            source => _earlier?.Has(source.File!) == true ? _earlier.Files[source.File!.Path].Version : new Version(source));
    }

    public StepResult Run(Needs needs) => (_earlier is null || needs == Needs.Everything ? null : CompilePart(_earlier, needs)) ?? CompileWhole(needs);

    private StepResult CompileWhole(Needs needs)
    {
        var pass = _compile(_inputs.Whole(), needs);
        if (pass.IsByFile)
        {
            var products = pass.Outcome.Products;
            var files = _versions.ToDictionary(pair => pair.Key, pair => Check(pair.Key, pass));
            var reference = needs == Needs.Nothing ? null : products?[Product.ReferenceAssembly];
            new Record(_key, files, pass.Outcome.Generated, reference, products?[Product.Assembly].Length ?? 0).Keep(_earlier);
        }
        return pass.Result;
    }

    private StepResult? CompilePart(Record earlier, Needs needs)
    {
        Parallel.ForEach(_versions.Values.Where(version => !version.HasOutline).ToList(), version => _ = version.Outline);
        var impact = new Impact([.. _versions.Values.Select(version => version.Outline), .. _inputs.Carried.Select(carried => carried.Outline)]);
        // Generated code, such as a serializer's, assigns fields that no source names.
        var hidesAssignments = earlier.Generated.Count > 0 && _versions.Values.Any(version => version.Outline.SharedFields.Count > 0);
        if (hidesAssignments || !impact.Follow(ChangesSince(earlier)))
        {
            return null;
        }
        IEnumerable<Outline> Where(Func<Checked, bool> test) =>
            _versions.Where(pair => earlier.Files.TryGetValue(pair.Key, out var known) && test(known)).Select(pair => pair.Value.Outline);

        // With every known error in the part, the part fails if the whole does.
        impact.Add([.. _inputs.Carried.Select(carried => carried.Outline), .. Where(file => file.Findings.Exists(finding => finding.Error))]);
        var pass = Compile(impact, earlier);
        if (pass is { Outcome.FailedEarly: false } && !impact.Full.IsSupersetOf(Where(file => !file.Proved)))
        {
            impact.Add(Where(file => !file.Proved));
            pass = Compile(impact, earlier);
        }
        var reference = impact.SurfaceChanged ? null : earlier.Reference;
        var emitted = earlier.Emitted + (pass?.Outcome.Products?[Product.Assembly].Length ?? 0);
        if (pass is null || emitted > MaxEmitted || pass.Outcome.Products is not null && needs == Needs.Reference && reference is null)
        {
            return null;
        }

        var files = _versions.ToDictionary(pair => pair.Key, pair => impact.Full.Contains(pair.Value.Outline) ? Check(pair.Key, pass) : earlier.Files[pair.Key]);
        new Record(_key, files, earlier.Generated, reference, emitted).Keep(earlier);
        return pass.Result with
        {
            Products = pass.Outcome.Products is null ? null : new() { [Product.Assembly] = reference ?? [], [Product.ReferenceAssembly] = reference ?? [] },
            Findings = [.. files.Values.SelectMany(file => file.Findings).Where(finding => pass.Outcome.Shows(finding.Code!))],
            Active = [.. files.Where(pair => pair.Value.Active).Select(pair => pair.Key)],
            InPart = true,
        };
    }

    private List<(Outline? Before, Outline? After)> ChangesSince(Record earlier) =>
    [
        .. _versions.Keys.Union(earlier.Files.Keys)
            .Select(path => (Before: earlier.Files.GetValueOrDefault(path)?.Version, After: _versions.GetValueOrDefault(path)))
            .Where(pair => pair.Before != pair.After).Select(pair => (pair.Before?.Outline, pair.After?.Outline)),
    ];

    /// <summary>It returns null if the part does not stand for the whole.</summary>
    private Pass? Compile(Impact impact, Record earlier)
    {
        if (impact.IsMost(impact.Full.Count))
        {
            return null;
        }
        var (context, namespaces) = impact.Context();
        var part = new Part([], [], []);
        foreach (var source in _inputs.Sources)
        {
            var outline = source.File is null ? null : _versions[source.File.Path].Outline;
            if (outline is null || impact.Full.Contains(outline))
            {
                part.Add(source, source.Parse());
            }
            else if (context.Contains(outline))
            {
                part.AddContext(outline.SkeletonTree);
            }
        }
        var declarations = string.Concat(namespaces.Select(space => $"namespace @{space.Replace(".", ".@", StringComparison.Ordinal)} {{ }}\n"));
        part.AddContext(CSharpSyntaxTree.ParseText(declarations, _inputs.ParseOptions, "/Namespaces.cs", System.Text.Encoding.UTF8));
        var pass = _compile(part, Needs.Nothing);
        // A generator sees the whole project, and what it writes for one file can clash with what it writes for another.
        return pass.IsByFile && pass.Outcome.Generated.IsSubsetOf(earlier.Generated) ? pass : null;
    }

    private Checked Check(string path, Pass pass) => new(_versions[path], [.. pass.ByFile[path]], pass.Active.Contains(path), pass.Outcome.Products is not null);
}
