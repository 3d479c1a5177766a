using Gate.Compile;

namespace Gate.Rounds;

/// <summary>One version of a submitted file. Its outline is worked out when a later round first needs it.</summary>
internal sealed class Version(Source source)
{
    private readonly Lazy<Outline> _outline = new(() => new Outline(source.Parse()));

    public Source Source => source;

    public Outline Outline => _outline.Value;

    public bool HasOutline => _outline.IsValueCreated;
}

/// <summary>How a file came out when it was last compiled in full. Only a compilation with no error proves that it has none, since one error can hide another.</summary>
internal sealed record Checked(Version Version, List<Finding> Findings, bool Active, bool Proved);

/// <summary>What is known of a project after a round.</summary>
/// <param name="Key">All that went into it besides its sources.</param>
/// <param name="Files">By their submitted paths.</param>
/// <param name="Generated">What generators wrote in the last whole compilation.</param>
/// <param name="Reference">What other projects compile against, while that still holds.</param>
/// <param name="Emitted">At least the size of its assembly.</param>
internal sealed record Record(string Key, Dictionary<string, Checked> Files, HashSet<string> Generated, byte[]? Reference, long Emitted)
{
    /// <summary>In bytes of source. Outlines take some ten times that.</summary>
    private const long Capacity = 12 << 20;
    private const int MaxCount = 32;

    /// <summary>The most recent is last.</summary>
    private static readonly List<Record> s_records = [];

    private long Size { get; } = (Reference?.Length ?? 0) / 10
        + Files.Values.Sum(file => file.Version.Source.File!.Content.Length + 256 + file.Findings.Sum(finding => 32L + finding.Message.Length / 5));

    /// <summary>The record that shares the most files with these, if that is over half of them.</summary>
    public static Record? Nearest(string key, IReadOnlyCollection<SubmittedFile> files) => s_records.Where(record => record.Key == key).Reverse()
        .Select(record => (Record: record, Shared: files.Count(record.Has))).Where(pair => pair.Shared > files.Count / 2)
        .OrderByDescending(pair => pair.Shared).FirstOrDefault().Record;

    public bool Has(SubmittedFile file) => Files.TryGetValue(file.Path, out var known) && known.Version.Source.File!.Digest == file.Digest;

    /// <summary>Keeps it in the place of the record that it follows.</summary>
    public void Keep(Record? earlier)
    {
        s_records.RemoveAll(record => ReferenceEquals(record, earlier));
        s_records.Add(this);
        while (s_records.Count > MaxCount || s_records.Sum(record => record.Size) > Capacity)
        {
            s_records.RemoveAt(0);
        }
    }
}
