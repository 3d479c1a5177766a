using System.Text.Json;

namespace Gate.Build;

/// <summary>Reads the compiler's own log. It is SARIF 1.0, which unlike 2.1 does not spell out every analyzer's rules.</summary>
internal static class SarifLog
{
    /// <summary>Returns the errors and warnings in force, and removes the log, which the next compilation writes again.</summary>
    public static List<Finding> Take(string? path, IEnumerable<string> sources)
    {
        if (!File.Exists(path))
        {
            return [];
        }
        // The compiler does not always escape a % in a name, so a URI alone does not say which file is meant.
        var byUri = sources.Select(Path.GetFullPath).ToLookup(source => Uri.TryCreate(source, UriKind.Absolute, out var uri) ? uri.AbsoluteUri : "");
        try
        {
            using var stream = new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite, 0, FileOptions.DeleteOnClose);
            using var log = JsonDocument.Parse(stream);
            return [.. log.RootElement.GetProperty("runs")[0].GetProperty("results").EnumerateArray()
                .Where(result => result.GetProperty("level").GetString() is "error" or "warning" && !result.TryGetProperty("suppressionStates", out _))
                .Select(result => Read(result, byUri))];
        }
        catch (Exception e) when (e is JsonException or KeyNotFoundException or InvalidOperationException or IOException)
        {
            return []; // a compiler that crashed leaves it cut off
        }
    }

    private static Finding Read(JsonElement result, ILookup<string, string> sources)
    {
        var message = result.TryGetProperty("message", out var text) ? Text(text) : "";
        var finding = new Finding(result.GetProperty("level").ValueEquals("error"), result.GetProperty("ruleId").GetString(), message) { Compiler = true };
        if (!result.TryGetProperty("locations", out var locations))
        {
            return finding;
        }
        var file = locations[0].GetProperty("resultFile");
        var region = file.GetProperty("region");
        var uri = Text(file.GetProperty("uri"));
        return finding with
        {
            Path = sources[uri].FirstOrDefault() ?? Uri.UnescapeDataString(uri.StartsWith("file://", StringComparison.Ordinal) ? uri["file://".Length..] : uri),
            Line = region.GetProperty("startLine").GetInt32(),
            Column = region.GetProperty("startColumn").GetInt32(),
            EndLine = region.GetProperty("endLine").GetInt32(),
            EndColumn = region.GetProperty("endColumn").GetInt32(),
        };
    }

    /// <summary>A message can quote half of a surrogate pair, which System.Text.Json will not unescape.</summary>
    private static string Text(JsonElement value) => System.Text.RegularExpressions.Regex.Unescape(value.GetRawText()[1..^1]);
}
