namespace Gate.Compile;

/// <summary>A file of the request, by its submitted path.</summary>
internal sealed record SubmittedFile(string Path, string? Digest, byte[] Content)
{
    /// <summary>The contents of recent requests, which a round need not send again. A compiler serves one tenant.</summary>
    private static readonly Recent<string, byte[]> s_contents = new(32 << 20);

    /// <summary>It returns null if the request leaves out a content that is not kept here.</summary>
    public static Dictionary<string, SubmittedFile>? Split(Request request, byte[] body)
    {
        var files = new Dictionary<string, SubmittedFile>(request.Files.Count);
        var offset = request.PlanSize;
        foreach (var file in request.Files)
        {
            var content = file.Known ? s_contents.Find(file.Digest!, Weigh) : body[offset..(offset + file.Size)];
            if (content is null)
            {
                return null;
            }
            offset += file.Size;
            var worthKeeping = !file.Known && file.Digest is not null && request.Files.Count >= Rounds.Round.LeastFiles;
            files[file.Path] = new SubmittedFile(file.Path, file.Digest, worthKeeping ? s_contents.Get(file.Digest!, () => content, Weigh) : content);
        }
        return files;
    }

    private static long Weigh(byte[] content) => content.Length + 256;
}
