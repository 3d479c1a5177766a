namespace Gate;

/// <summary>
/// The compilations that MSBuild asked for, in order. It is made beside the submission's own logic, so the resident
/// compiler takes nothing in it on trust. All its paths are absolute.
/// </summary>
internal sealed class Plan
{
    public string Root { get; set; } = "";
    public List<Step> Steps { get; set; } = [];
    public PlannedProgram? Program { get; set; }
    public PlannedSuite? Suite { get; set; }
    /// <summary>Why there is no program or suite to run, if one was wanted.</summary>
    public string? NoProgram { get; set; }
}

/// <summary>One call of the compiler.</summary>
internal sealed class Step
{
    public string Project { get; set; } = "";
    /// <summary>The arguments that name no input.</summary>
    public List<string> Switches { get; set; } = [];
    public List<string> Sources { get; set; } = [];
    /// <summary>What source generators wrote.</summary>
    public List<string> Generated { get; set; } = [];
    public List<PlannedReference> References { get; set; } = [];
    public List<string> Analyzers { get; set; } = [];
    public List<string> Configs { get; set; } = [];
    public List<string> AdditionalFiles { get; set; } = [];
    public List<PlannedResource> Resources { get; set; } = [];
    /// <summary>The bytes of each input that is neither the image's nor a source file as it was submitted.</summary>
    public Dictionary<string, byte[]> Carried { get; set; } = [];
    public byte[]? PublicKey { get; set; }
}

internal enum Product
{
    Assembly,
    ReferenceAssembly,
    Symbols,
}

/// <summary>A file that an earlier step made, and that the resident compiler makes again.</summary>
internal sealed record Rebuilt(int Step = 0, Product Product = Product.Assembly);

internal sealed record PlannedReference(string Path, string[]? Aliases = null, bool Embed = false, Rebuilt? From = null);

internal sealed record PlannedResource(string Name, string Path, bool Public = false);

/// <summary>A program's output folder, by relative path.</summary>
internal sealed class PlannedProgram
{
    public int Step { get; set; }
    public string Assembly { get; set; } = "";
    public Dictionary<string, byte[]> Carried { get; set; } = [];
    public Dictionary<string, Rebuilt> Rebuilt { get; set; } = [];
}

/// <summary>The test projects. Most of their files are the same packages', so each content is kept once.</summary>
internal sealed class PlannedSuite
{
    public List<PlannedTests> Projects { get; set; } = [];
    public List<byte[]> Contents { get; set; } = [];
}

/// <summary>A test project's output folder, by relative path.</summary>
internal sealed class PlannedTests
{
    public int Step { get; set; }
    public string Assembly { get; set; } = "";
    public string Framework { get; set; } = "";
    /// <summary>Each value is an index into the suite's contents.</summary>
    public Dictionary<string, int> Carried { get; set; } = [];
    public Dictionary<string, Rebuilt> Rebuilt { get; set; } = [];
}
