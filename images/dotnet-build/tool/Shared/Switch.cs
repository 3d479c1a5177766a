namespace Gate;

/// <summary>Tells a compiler's switch from a file's path.</summary>
internal static class Switch
{
    /// <summary>Returns "nowarn" for "/nowarn:1701" and "unsafe" for "/unsafe+", and null for anything else.</summary>
    public static string? NameOf(string word)
    {
        var name = word.StartsWith('/') ? word[1..].Split(':', 2)[0].TrimEnd('+', '-') : "";
        return name.Length > 0 && name.All(char.IsAsciiLetterOrDigit) ? name.ToLowerInvariant() : null;
    }
}
