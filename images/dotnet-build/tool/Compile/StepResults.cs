using System.Security.Cryptography;
using System.Text;

namespace Gate.Compile;

/// <summary>All that a build takes from one step. It holds no symbol or tree, so it keeps no compilation alive.</summary>
internal sealed record StepResult(
    Dictionary<Product, byte[]>? Products, bool Complete, string Stage, List<Finding> Findings, List<Finding> Displaced, List<string> Active)
{
    /// <summary>Only what a change could bear on was compiled.</summary>
    public bool InPart { get; init; }

    public long Size => 1024 + (Products?.Values.Sum(bytes => (long)bytes.Length) ?? 0)
        + Findings.Sum(finding => 256 + 2L * finding.Message.Length) + 64L * Active.Count;
}

/// <summary>Remembers how a solution's projects came out, by all that went into each.</summary>
internal static class StepResults
{
    private static readonly Recent<string, StepResult> s_results = new(48 << 20);

    /// <summary>
    /// Covers all that goes into a step besides its sources. The references are the other projects' reference assemblies,
    /// which change only with what those declare.
    /// </summary>
    public static string KeyOf(Request request, int step, IEnumerable<byte[]> references) =>
        $"{request.PlanKey} {step} {request.AllErrors} {string.Concat(references.Select(image => Convert.ToHexString(SHA256.HashData(image))))}";

    public static StepResult Get(Request request, string stepKey, IEnumerable<SubmittedFile> sources, Func<StepResult> compile)
    {
        using var key = IncrementalHash.CreateHash(HashAlgorithmName.SHA256);
        void Add(string line) => key.AppendData(Encoding.UTF8.GetBytes(line + "\n"));
        Add($"{stepKey} {request.WantProgram}");
        var guarded = request.Guarded.ToHashSet();
        foreach (var file in sources)
        {
            Add($"{file.Digest} {guarded.Contains(file.Path)} {file.Path}");
        }
        return s_results.Get(Convert.ToHexString(key.GetHashAndReset()), compile, result => result.Size);
    }
}
