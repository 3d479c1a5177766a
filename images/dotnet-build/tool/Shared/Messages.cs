using System.Text.Json.Serialization;

namespace Gate;

// The worker's side of these is internal/toolchain/dotnet/lanes/messages.go.

/// <summary>A request. For the compiler, the body is the plan and then each file's bytes.</summary>
internal sealed class Request
{
    /// <summary>"warm" or "build"; for MSBuild also "plan"; for the compiler also "inspect", "confirm", "reveal" and "advise".</summary>
    public string Op { get; set; } = "";
    public int Rounds { get; set; }
    public int MaxFindings { get; set; } = 1000;
    /// <summary>A process that holds this many bytes when it answers is replaced.</summary>
    public long MaxWorkingSet { get; set; } = long.MaxValue;
    public bool WantProgram { get; set; }
    public bool WantTests { get; set; }

    /// <summary>The folder that MSBuild builds in, and the read-only one that it was copied from.</summary>
    public string Root { get; set; } = "";
    public string Submitted { get; set; } = "";
    public string Entry { get; set; } = "";
    /// <summary>The project to start, if it is not the entry or the only program.</summary>
    public string? Program { get; set; }
    public bool WarningsAsErrors { get; set; }
    public bool AsProgram { get; set; }
    /// <summary>Overrules a test package that would make a program of sources that have no entry point.</summary>
    public bool AsLibrary { get; set; }
    /// <summary>Only the arguments are wanted, so the compiler need not run.</summary>
    public bool SkipCompiler { get; set; }
    /// <summary>The one framework to build of each project's, or the nearest to it.</summary>
    public string? Framework { get; set; }
    /// <summary>If the entry has nothing to restore, its framework. It then gets the result of a restore that was made with the image.</summary>
    public string? Restored { get; set; }
    public bool CheckSdk { get; set; }
    public bool SeveralProjects { get; set; }

    /// <summary>Names the plan: the digest of its bytes or, if the body has none, a plan made with the image.</summary>
    public string PlanKey { get; set; } = "";
    /// <summary>The plan to take instead if a source has top-level statements.</summary>
    public string? ProgramPlanKey { get; set; }
    /// <summary>Nothing is taken from earlier builds' results.</summary>
    public bool Afresh { get; set; }
    public int PlanSize { get; set; }
    [JsonIgnore]
    public bool IsFastLane => PlanKey.Length > 0;
    public List<FileEntry> Files { get; set; } = [];
    /// <summary>The files that are hidden or protected.</summary>
    public List<string> Guarded { get; set; } = [];
    public List<string> Hidden { get; set; } = [];
    /// <summary>The compiler goes on past declaration errors.</summary>
    public bool AllErrors { get; set; }

    /// <summary>The errors to advise on, and the submission's project files.</summary>
    public List<Finding> Errors { get; set; } = [];
    public List<string> Projects { get; set; } = [];
}

/// <summary>How to mend an error, and the other places that it is about.</summary>
internal sealed record Tip(string? Hint, List<Place> Related);

internal sealed record Place(string Path, int Line, int Column, string Message);

/// <summary>The stage that a compilation got through, "syntax", "declarations" or "bodies", with its submitted sources.</summary>
internal sealed record Reach(string Stage, List<string> Sources);

/// <summary>A file of a frame's body. One that is known to have been sent before is left out of that, and has no size.</summary>
internal sealed record FileEntry(string Path, int Size, string? Digest = null, bool Known = false);

/// <summary>A test project, by its folder. Its sources are the submitted ones, and its files are its output.</summary>
internal sealed record TestProject(string Folder, string Framework, string Assembly, List<string> Sources, List<TestFile> Files);

/// <summary>A file of a test project's output. Its content is an index into the answer's ProgramFiles.</summary>
internal sealed record TestFile(string Path, int Content);

/// <summary>An answer. Its body is MSBuild's plan, or the bytes of each of the program's files.</summary>
internal sealed class Answer
{
    public int ExitCode { get; set; }
    public List<Finding> Findings { get; set; } = [];
    public int OmittedErrors { get; set; }
    public int OmittedWarnings { get; set; }
    /// <summary>What the compiler said as it crashed.</summary>
    public string? Crash { get; set; }
    /// <summary>The type of an exception in this tool, which says nothing about the submission.</summary>
    public string? Fault { get; set; }
    public bool OutOfMemory { get; set; }
    public bool SdkMissing { get; set; }
    /// <summary>A package brought targets, analyzers or generators.</summary>
    public bool PackageCode { get; set; }

    /// <summary>Why the resident compiler cannot be sure to agree with MSBuild.</summary>
    public string? Unsure { get; set; }
    /// <summary>The request must come again, with all its files' contents.</summary>
    public bool LacksContents { get; set; }
    /// <summary>Of some project, only what a change could bear on was compiled.</summary>
    public bool InPart { get; set; }
    public bool TopLevel { get; set; }
    public bool Complete { get; set; }
    public List<string> Compiled { get; set; } = [];
    public List<string> SwitchedOff { get; set; } = [];
    /// <summary>Entry points in guarded files that are not the program's. Each message names the file that has that.</summary>
    public List<Finding> Displaced { get; set; } = [];
    /// <summary>For a build that failed.</summary>
    public List<Reach> Reached { get; set; } = [];
    /// <summary>One for each of the request's errors, as far as there was time.</summary>
    public List<Tip> Tips { get; set; } = [];

    public string? Program { get; set; }
    public string? ProgramFolder { get; set; }
    public List<FileEntry> ProgramFiles { get; set; } = [];
    public List<TestProject> TestProjects { get; set; } = [];
    public string? NoProgram { get; set; }
    /// <summary>A shared framework that the program or a test project needs, and the image lacks.</summary>
    public string? MissingRuntime { get; set; }

    public long WorkingSet { get; set; }
}

[JsonSourceGenerationOptions(
    PropertyNamingPolicy = JsonKnownNamingPolicy.SnakeCaseLower,
    DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingDefault,
    GenerationMode = JsonSourceGenerationMode.Metadata)]
[JsonSerializable(typeof(Request))]
[JsonSerializable(typeof(Answer))]
[JsonSerializable(typeof(Plan))]
internal sealed partial class Json : JsonSerializerContext;
