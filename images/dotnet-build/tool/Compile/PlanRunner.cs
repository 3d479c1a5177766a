using Gate.Rounds;
using Microsoft.CodeAnalysis;

namespace Gate.Compile;

/// <summary>Runs a plan's steps on one submission, and says which of its files went through a whole compilation.</summary>
internal sealed class PlanRunner(PreparedPlan prepared, Dictionary<string, SubmittedFile> files, Request request)
{
    /// <summary>
    /// These follow from a file that a source names (a key, a permission set, an include) and that is never opened
    /// here, or from a generator that threw.
    /// </summary>
    private static readonly HashSet<string> s_needsDisk = ["CS7027", "CS7028", "CS7056", "CS7057", "CS8099", "CS1589", "CS8784", "CS8785"];

    private readonly Plan _plan = prepared.Plan;
    private readonly List<Dictionary<Product, byte[]>?> _products = [];
    private readonly Findings _findings = new();
    private readonly HashSet<string> _compiled = [];
    private readonly HashSet<string> _active = [];
    private readonly List<Finding> _displaced = [];
    private readonly List<List<string>> _sourcesByStep = [];
    private readonly List<Reach> _reached = [];

    public (Answer, byte[]) Run()
    {
        var answer = new Answer { Complete = true };
        foreach (var step in prepared.Steps)
        {
            // As in MSBuild, a project is not built once one that it refers to has failed.
            var outcome = step.Planned.References.All(r => r.From is null || Made(r.From) is not null) ? Take(step) : null;
            _products.Add(outcome?.Products);
            answer.InPart |= outcome is { InPart: true };
            // Without all_errors the lanes give one answer, and MSBuild does not say how far a failed compilation got.
            answer.Complete &= outcome is { Complete: true } && (outcome.Products is not null || request.AllErrors);
        }
        answer.ExitCode = _products.Contains(null) ? 1 : 0;
        answer.Compiled = [.. _compiled];
        answer.SwitchedOff = [.. _compiled.Except(_active)];
        answer.Displaced = _displaced;
        answer.Reached = answer.ExitCode == 0 ? [] : _reached;
        _findings.WriteTo(answer, request.MaxFindings);
        if (answer.ExitCode == 0 && request.WantTests)
        {
            return (answer, new SuiteBundle(prepared, Made, _sourcesByStep).WriteTo(answer));
        }
        return (answer, answer.ExitCode == 0 && request.WantProgram ? Bundle(answer) : []);
    }

    private bool Remembers => request.IsFastLane && !request.Afresh;

    private byte[]? Made(Rebuilt what) => _products.ElementAtOrDefault(what.Step)?.GetValueOrDefault(what.Product);

    /// <summary>Adds a step's result to the build's. In a solution, a project whose inputs have not changed is not compiled again.</summary>
    private StepResult Take(PreparedStep step)
    {
        var inputs = new Inputs(step, _plan.Root, files, probed: request.IsFastLane);
        List<string> sources = [.. inputs.Files.Select(file => file.Path)];
        var key = StepResults.KeyOf(request, _products.Count, step.Planned.References.Where(r => r.From is not null).Select(r => Made(r.From!)!));
        var result = Remembers && prepared.Steps.Length > 1
            ? StepResults.Get(request, key, inputs.Files, () => Compile(step, inputs, key))
            : Compile(step, inputs, key);
        _sourcesByStep.Add(sources);
        _reached.Add(new Reach(result.Stage, sources));
        _displaced.AddRange(result.Displaced);
        foreach (var finding in result.Findings)
        {
            _findings.Add(finding with { Generated = finding.Generated && !files.ContainsKey(finding.Path!) });
        }
        // A confirmation vouches for a file only if there was no error.
        if (result.Products is not null || result.Complete && !step.Confirming)
        {
            _compiled.UnionWith(sources);
            _active.UnionWith(result.Active);
        }
        return result;
    }

    private StepResult Compile(PreparedStep step, Inputs inputs, string key)
    {
        var isReferred = _plan.Steps.Exists(other => other.References.Exists(r => r.From?.Step == _products.Count));
        var needs = request.WantProgram || request.WantTests ? Needs.Everything : isReferred ? Needs.Reference : Needs.Nothing;
        return Remembers && step.JudgesFilesAlone && inputs.Files.Count >= Round.LeastFiles
            ? new Round(key, inputs, (part, wanted) => Compile(step, part, wanted)).Run(needs)
            : Compile(step, inputs.Whole(), needs).Result;
    }

    private Pass Compile(PreparedStep step, Part part, Needs needs)
    {
        var compilation = step.Start((Rebuilt what) => Made(what)!).AddSyntaxTrees(part.Trees);
        var compiler = new StepCompiler(step, request.AllErrors, needs);
        var outcome = step.Confirming ? compiler.Confirm(compilation) : compiler.Build(compilation, part);
        var byFile = outcome.Diagnostics.Where(d => !d.IsSuppressed && d.Severity >= DiagnosticSeverity.Warning)
            .Where(d => d.Severity == DiagnosticSeverity.Error || !part.Context.Contains(d.Location.SourceTree!))
            .ToLookup(d => d.Location.SourceTree is { } tree ? part.Submitted.GetValueOrDefault(tree, "") : "", d => Describe(d, step.Confirming));
        return new Pass(
            outcome, byFile, outcome.Products is null ? [] : [.. EntryPoints.Displaced(compilation, part.Submitted, request)],
            [.. part.Submitted.Where(pair => !Trees.IsSwitchedOff(pair.Key)).Select(pair => pair.Value)]);
    }

    /// <summary>It takes every path in the workspace for a generated one, until the request's files say otherwise.</summary>
    private Finding Describe(Diagnostic diagnostic, bool confirming)
    {
        var finding = new Finding(diagnostic.Severity == DiagnosticSeverity.Error, diagnostic.Id, diagnostic.GetMessage(null)) { Compiler = true };
        var span = diagnostic.Location.GetMappedLineSpan();
        // MSBuild reads the compiler's text: it can take a message's second line, or an odd #line name, for an error.
        var misread = finding.Message.AsSpan().ContainsAny('\r', '\n') || span.HasMappedPath && !IsPlain(span.Path);
        if (!confirming && (misread || s_needsDisk.Contains(diagnostic.Id)))
        {
            throw new UnsureException($"only MSBuild can judge this {diagnostic.Id}");
        }
        if (string.IsNullOrEmpty(span.Path))
        {
            return finding;
        }
        var relative = Sdk.Relative(span.Path, _plan.Root);
        return finding with
        {
            Path = relative ?? span.Path,
            Generated = relative is not null,
            Line = span.StartLinePosition.Line + 1,
            Column = span.StartLinePosition.Character + 1,
            EndLine = span.EndLinePosition.Line + 1,
            EndColumn = span.EndLinePosition.Character + 1,
        };

        bool IsPlain(string path) => path == diagnostic.Location.SourceTree?.FilePath
            || path.Split('/').All(segment => segment is not ("" or "." or "..")) && path.All(c => char.IsAsciiLetterOrDigit(c) || c is '.' or '/' or '_' or '-');
    }

    /// <summary>The program's output folder, in which every assembly of the submission's is the one just compiled.</summary>
    private byte[] Bundle(Answer answer)
    {
        if (_plan.Program is not { } program || program.Rebuilt.GetValueOrDefault(program.Assembly) != new Rebuilt(program.Step))
        {
            answer.NoProgram = _plan.NoProgram ?? "the build made no program";
            return [];
        }
        if (prepared.Steps.Select(step => step.Arguments.OutputFileName ?? "").FirstOrDefault(program.Carried.ContainsKey) is { } replaced)
        {
            answer.NoProgram = $"its {replaced} is not the one that the compiler made";
            return [];
        }
        var all = new Dictionary<string, byte[]>(program.Carried);
        foreach (var (path, what) in program.Rebuilt)
        {
            all[path] = Made(what) ?? throw new UnsureException("the program needs a compilation that is not there");
        }
        if (!program.Carried.TryGetValue(Runtimes.ConfigOf(program.Assembly), out var config))
        {
            answer.NoProgram = "it has no runtime configuration, as when it is built for .NET Standard";
            return [];
        }
        answer.MissingRuntime = Runtimes.Missing(config);
        answer.Program = program.Assembly;
        answer.ProgramFolder = Sdk.Relative(Path.GetDirectoryName(_plan.Steps[program.Step].Project)!, _plan.Root) ?? ".";
        answer.ProgramFiles = [.. all.Select(file => new FileEntry(file.Key, file.Value.Length))];
        using var body = new MemoryStream();
        all.Values.ToList().ForEach(content => body.Write(content));
        return body.ToArray();
    }
}
