namespace Gate.Compile;

/// <summary>The test projects' output folders, in which every assembly of the submission's is the one just compiled.</summary>
internal sealed class SuiteBundle(PreparedPlan prepared, Func<Rebuilt, byte[]?> made, List<List<string>> sourcesByStep)
{
    private readonly List<byte[]> _contents = [.. prepared.Plan.Suite?.Contents ?? []];
    private readonly Dictionary<Rebuilt, int> _rebuilt = [];

    /// <summary>Describes the projects in the answer, and returns the contents that their files refer to.</summary>
    public byte[] WriteTo(Answer answer)
    {
        var projects = prepared.Plan.Suite?.Projects ?? [];
        answer.NoProgram = projects.Count == 0
            ? prepared.Plan.NoProgram ?? "the build made no test project"
            : projects.Select(WhyUnconfirmed).FirstOrDefault(why => why is not null);
        if (answer.NoProgram is not null)
        {
            return [];
        }
        answer.MissingRuntime = projects
            .Select(tests => tests.Carried.TryGetValue(Runtimes.ConfigOf(tests.Assembly), out var content) ? Runtimes.Missing(_contents[content]) : null)
            .FirstOrDefault(name => name is not null);
        answer.TestProjects = [.. projects.Select(Describe)];
        answer.ProgramFiles = [.. _contents.Select(content => new FileEntry("", content.Length))];
        using var body = new MemoryStream();
        _contents.ForEach(content => body.Write(content));
        return body.ToArray();
    }

    private string? WhyUnconfirmed(PlannedTests tests)
    {
        var replaced = tests.Rebuilt.GetValueOrDefault(tests.Assembly) != new Rebuilt(tests.Step)
            ? tests.Assembly
            : prepared.Steps.Select(step => step.Arguments.OutputFileName ?? "").FirstOrDefault(tests.Carried.ContainsKey);
        return replaced is null ? null : $"the tests' {replaced} is not the one that the compiler made";
    }

    private TestProject Describe(PlannedTests tests)
    {
        List<TestFile> files =
        [
            .. tests.Carried.Select(file => new TestFile(file.Key, file.Value)),
            .. tests.Rebuilt.Select(file => new TestFile(file.Key, Keep(file.Value))),
        ];
        var folder = Sdk.Relative(Path.GetDirectoryName(prepared.Plan.Steps[tests.Step].Project)!, prepared.Plan.Root) ?? ".";
        return new TestProject(folder, tests.Framework, tests.Assembly, sourcesByStep[tests.Step], files);
    }

    private int Keep(Rebuilt what)
    {
        if (_rebuilt.TryAdd(what, _contents.Count))
        {
            _contents.Add(made(what) ?? throw new UnsureException("the tests need a compilation that is not there"));
        }
        return _rebuilt[what];
    }
}
