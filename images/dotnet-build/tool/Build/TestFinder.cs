using System.Security.Cryptography;
using System.Text.RegularExpressions;

namespace Gate.Build;

/// <summary>Picks the test projects, and adds their output folders to the plan.</summary>
internal sealed partial class TestFinder(Recorder build)
{
    private readonly PlannedSuite _suite = new();
    private readonly Dictionary<string, int> _byDigest = [];

    /// <summary>Reads the list of outputs that Gate.targets wrote. If the entry is named, only it can be a test project.</summary>
    public void Find(string list, string entry, bool named)
    {
        var built = (File.Exists(list) ? File.ReadAllLines(list) : []).Select(Read).OfType<Output>()
            .GroupBy(output => output.Project, (_, frameworks) => frameworks.MaxBy(output => output.Framework)!)
            .OrderBy(output => output.Project, StringComparer.Ordinal)
            .Where(output => !named || output.Project == entry)
            .ToList();
        // The adapter decides, since a library of helpers gets IsTestProject from its framework and a plain project may lack it.
        var tests = built.Where(output => HasAdapter(output) && (named || output.IsTestProject != false)).ToList();
        if (tests.Exists(output => output.Project == entry))
        {
            tests.RemoveAll(output => output.Project != entry);
        }
        build.Plan.NoProgram = tests.Count == 0 ? WhyNone(built, entry, named) : Collect(tests);
    }

    /// <summary>The test platform's translations are most of its files, and the gate runs it in English.</summary>
    [GeneratedRegex(@"^(Microsoft\.(TestPlatform|VisualStudio|Testing|CodeCoverage)|MSTest)\..*\.resources\.dll$")]
    private static partial Regex PlatformTranslation { get; }

    /// <summary>VSTest knows an adapter by the end of its name, and on .NET looks only beside the tests.</summary>
    private static bool HasAdapter(Output output) =>
        Directory.GetFiles(output.Folder).Any(file => file.EndsWith("TestAdapter.dll", StringComparison.OrdinalIgnoreCase));

    /// <summary>Returns null for an assembly that is not as the compiler made it.</summary>
    private Output? Read(string line)
    {
        if (line.Split('|', 3) is not [var version, var marked, var assembly] || !File.Exists(assembly))
        {
            return null;
        }
        var made = build.Products.Find(File.ReadAllBytes(assembly));
        if (made is null || !Version.TryParse(version.TrimStart('v'), out var framework))
        {
            return null;
        }
        bool? isTestProject = marked == "" ? null : marked.Equals("true", StringComparison.OrdinalIgnoreCase);
        return new Output(made.Step, build.Plan.Steps[made.Step].Project, assembly, framework, isTestProject);
    }

    private string WhyNone(List<Output> built, string entry, bool named)
    {
        const string Adapters = "a test adapter, such as xunit.runner.visualstudio, NUnit3TestAdapter or MSTest.TestAdapter";
        var meant = built.Find(output => named || output.IsTestProject == true);
        if (meant is not null)
        {
            return $"{Sdk.Relative(meant.Project, build.Plan.Root)} is not a test project, since it does not refer to {Adapters}";
        }
        return named
            ? $"{Sdk.Relative(entry, build.Plan.Root)} is not a test project that was built"
            : $"there is no test project; one refers to {Adapters}, and sources with no project need [Fact], [Test] or [TestMethod]";
    }

    /// <summary>Returns why it could not, or null.</summary>
    private string? Collect(List<Output> tests)
    {
        var tooLarge = $"the test projects' output is larger than {ProgramFinder.MaxBytes >> 20} MiB";
        foreach (var output in tests)
        {
            if (!SdkTestHost.TryAdd(output.Assembly))
            {
                return $"the test host cannot be put beside {Path.GetFileName(output.Assembly)}";
            }
            var files = new DirectoryInfo(output.Folder).GetFiles("*", SearchOption.AllDirectories)
                .Where(file => !PlatformTranslation.IsMatch(file.Name)).ToList();
            if (files.Sum(file => file.Length) > ProgramFinder.MaxBytes)
            {
                return tooLarge;
            }
            _suite.Projects.Add(Plan(output, files));
            if (_suite.Contents.Sum(content => (long)content.Length) > ProgramFinder.MaxBytes)
            {
                return tooLarge;
            }
        }
        build.Plan.Suite = _suite;
        return null;
    }

    private PlannedTests Plan(Output output, List<FileInfo> files)
    {
        var tests = new PlannedTests
        {
            Step = output.Step,
            Assembly = Path.GetFileName(output.Assembly),
            Framework = $"net{output.Framework}",
        };
        foreach (var file in files)
        {
            var (relative, content) = (Path.GetRelativePath(output.Folder, file.FullName), File.ReadAllBytes(file.FullName));
            if (build.Products.Find(content) is { } rebuilt)
            {
                tests.Rebuilt[relative] = rebuilt;
            }
            else
            {
                tests.Carried[relative] = Keep(content);
            }
        }
        return tests;
    }

    private int Keep(byte[] content)
    {
        var digest = Convert.ToHexString(SHA256.HashData(content));
        if (_byDigest.TryAdd(digest, _suite.Contents.Count))
        {
            _suite.Contents.Add(content);
        }
        return _byDigest[digest];
    }

    /// <summary>What one project built for one framework.</summary>
    private sealed record Output(int Step, string Project, string Assembly, Version Framework, bool? IsTestProject)
    {
        public string Folder => Path.GetDirectoryName(Assembly)!;
    }
}
