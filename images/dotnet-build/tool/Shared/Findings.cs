namespace Gate;

/// <summary>An error or a warning. Its path is relative if it is in the workspace.</summary>
internal sealed record Finding(bool Error, string? Code, string Message)
{
    public bool Compiler { get; set; }
    public string? Path { get; set; }
    public int Line { get; set; }
    public int Column { get; set; }
    public int EndLine { get; set; }
    public int EndColumn { get; set; }
    public bool Generated { get; set; }
    /// <summary>Only for a displaced entry point.</summary>
    public List<Place>? Related { get; set; }
}

/// <summary>Collects findings, each once, and answers with the first of them and a count of the rest.</summary>
internal sealed class Findings
{
    private const int MaxMessage = 16 << 10;
    private const int MaxText = 512 << 10;

    private readonly Dictionary<(bool, string?, string?, int, int, string), Finding> _all = [];

    public void Add(Finding finding)
    {
        if (finding.Message.Length > MaxMessage)
        {
            finding = finding with { Message = finding.Message[..MaxMessage] + "…" };
        }
        _all.TryAdd((finding.Error, finding.Code, finding.Path, finding.Line, finding.Column, finding.Message), finding);
    }

    public void WriteTo(Answer answer, int limit)
    {
        var text = 0;
        foreach (var finding in _all.Values.OrderBy(f => !f.Error).ThenBy(f => f.Path, StringComparer.Ordinal)
            .ThenBy(f => f.Line).ThenBy(f => f.Column).ThenBy(f => f.Code, StringComparer.Ordinal).ThenBy(f => f.Message, StringComparer.Ordinal))
        {
            if (answer.Findings.Count < limit && text <= MaxText)
            {
                answer.Findings.Add(finding);
                text += finding.Message.Length + (finding.Path?.Length ?? 0);
            }
            else if (finding.Error)
            {
                answer.OmittedErrors++;
            }
            else
            {
                answer.OmittedWarnings++;
            }
        }
    }
}
