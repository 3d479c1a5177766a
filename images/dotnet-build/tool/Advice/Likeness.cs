using System.Text.RegularExpressions;
using Microsoft.CodeAnalysis;

namespace Gate.Advice;

/// <summary>How alike two names are, by their letters and by the words in them.</summary>
internal static partial class Likeness
{
    private const int MaxName = 64;

    /// <summary>From this on, one name may be offered for the other.</summary>
    private const double Near = 0.6;

    /// <summary>The symbols whose names are near, the nearest first.</summary>
    public static List<T> NearTo<T>(this IEnumerable<T> symbols, string name) where T : ISymbol =>
        [.. symbols.Select(s => (Symbol: s, Score: Of(name, s.Name))).Where(s => s.Score >= Near)
            .OrderByDescending(s => s.Score).ThenBy(s => s.Symbol.Name, StringComparer.Ordinal).Select(s => s.Symbol)];

    /// <summary>From 0 to 1.</summary>
    public static double Of(string a, string b)
    {
        (a, b) = (a[..Math.Min(a.Length, MaxName)], b[..Math.Min(b.Length, MaxName)]);
        if (a.Length == 0 || b.Length == 0)
        {
            return 0;
        }
        var byLetters = 1 - (double)Distance(a.ToLowerInvariant(), b.ToLowerInvariant()) / Math.Max(a.Length, b.Length);
        var sharedLetters = Words(a).Intersect(Words(b)).Sum(word => word.Length);
        return Math.Max(byLetters, 2.0 * sharedLetters / (a.Length + b.Length));
    }

    private static IEnumerable<string> Words(string name) => Word().Matches(name).Select(m => m.Value.ToLowerInvariant());

    [GeneratedRegex(@"\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\d+")]
    private static partial Regex Word();

    /// <summary>Levenshtein's. The base library has none, and the image has no packages.</summary>
    private static int Distance(string a, string b)
    {
        var row = Enumerable.Range(0, b.Length + 1).ToArray();
        foreach (var letter in a)
        {
            var diagonal = row[0]++;
            for (var j = 1; j < row.Length; j++)
            {
                (diagonal, row[j]) = (row[j], Math.Min(Math.Min(row[j], row[j - 1]) + 1, diagonal + (letter == b[j - 1] ? 0 : 1)));
            }
        }
        return row[^1];
    }
}
