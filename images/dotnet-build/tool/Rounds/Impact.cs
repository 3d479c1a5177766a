namespace Gate.Rounds;

/// <summary>
/// Works out which files a change can bear on. Those are compiled in full, beside the skeletons of what they depend on.
/// Every other file keeps the diagnostics that it had.
/// </summary>
internal sealed class Impact
{
    private readonly IReadOnlyCollection<Outline> _all;
    private readonly HashSet<string> _globalWords;
    private readonly ILookup<string, (Name Name, Outline File)> _declared;

    /// <summary>It takes the outlines of all of a compilation's files, as they are now.</summary>
    public Impact(IReadOnlyCollection<Outline> all)
    {
        _all = all;
        _globalWords = [.. all.SelectMany(file => file.GlobalWords)];
        _declared = all.SelectMany(file => file.Declares.Select(name => (name, file))).ToLookup(pair => pair.name.Word);
    }

    public HashSet<Outline> Full { get; } = [];

    /// <summary>Whether the change is in something that other files or projects can see.</summary>
    public bool SurfaceChanged { get; private set; }

    /// <summary>Follows the changes, of which a new file has no outline before and a deleted one none after. It returns false if they may bear on anything.</summary>
    public bool Follow(IReadOnlyCollection<(Outline? Before, Outline? After)> changes)
    {
        List<Outline> versions = [.. changes.SelectMany(change => new[] { change.Before, change.After }).OfType<Outline>()];
        List<Outline> reshaped = [.. changes.Where(change => change is not ({ } before, { } after) || !before.HasSurfaceOf(after))
            .SelectMany(change => new[] { change.Before, change.After }).OfType<Outline>()];
        if (_all.Concat(versions).Any(file => file.IsOpaque) || reshaped.Any(file => file.IsPervasive))
        {
            return false;
        }
        Full.UnionWith(changes.Select(change => change.After).OfType<Outline>());
        SurfaceChanged = reshaped.Count > 0;
        if (SurfaceChanged && !AddDependants([.. reshaped.SelectMany(file => file.Declares), .. MovedNamespaces(changes, reshaped)]))
        {
            return false;
        }
        // Each of these may have begun or ceased to assign a field of another file's.
        HashSet<string> words = [.. Full.Concat(versions).SelectMany(file => file.Words)];
        Add(_all.Where(file => file.HasEntryPoint || file.SharedFields.Any(words.Contains)));
        return true;
    }

    /// <summary>Compiles these in full too, with all the files that decide whether their fields are used.</summary>
    public void Add(IEnumerable<Outline> files)
    {
        Full.UnionWith(files);
        for (var open = new Stack<Outline>(Full); open.TryPop(out var file) && !IsMost(Full.Count);)
        {
            var parts = file.HasPartialType ? file.Declares.SelectMany(name => _declared[name.Word].Where(d => d.Name == name)).Select(d => d.File) : [];
            var users = file.SharedFields.Count > 0 ? _all.Where(other => file.SharedFields.Any(other.Words.Contains)) : [];
            foreach (var other in parts.Concat(users).Where(Full.Add))
            {
                open.Push(other);
            }
        }
    }

    /// <summary>With so many files in full, compiling them all costs little more.</summary>
    public bool IsMost(int count) => count > _all.Count / 2;

    /// <summary>The other files whose declarations the full ones need, and the namespaces that any of these could name.</summary>
    public (HashSet<Outline> Files, List<string> Namespaces) Context()
    {
        HashSet<Outline> included = [.. Full, .. _all.Where(file => file.IsPervasive)];
        HashSet<string> named = [];
        for (var open = new Stack<Outline>(included); open.TryPop(out var file);)
        {
            var words = Full.Contains(file) ? file.Words : file.SurfaceWords;
            named.UnionWith(words);
            foreach (var (_, other) in words.SelectMany(word => _declared[word]).Where(d => Reaches(words, d.Name) && included.Add(d.File)))
            {
                open.Push(other);
            }
        }
        included.ExceptWith(Full);
        return (included, [.. _all.SelectMany(file => file.Namespaces).Where(space => named.Contains(LastPart(space))).Distinct()]);
    }

    private static string LastPart(string space) => space[(space.LastIndexOf('.') + 1)..];

    private bool Reaches(HashSet<string> words, Name name) =>
        words.Contains(name.Word) && (name.Space.Length == 0 || words.Contains(name.Space) || _globalWords.Contains(name.Space));

    /// <summary>The namespaces that the changes have brought into being, or emptied.</summary>
    private IEnumerable<Name> MovedNamespaces(IEnumerable<(Outline? Before, Outline? After)> changes, List<Outline> reshaped)
    {
        bool InUnchanged(string space) => _all.Any(file => !Full.Contains(file) && file.Namespaces.Contains(space));
        bool Moved(string space) => changes.Any(c => c.Before?.Namespaces.Contains(space) == true) != changes.Any(c => c.After?.Namespaces.Contains(space) == true);
        return reshaped.SelectMany(file => file.Namespaces).Distinct().Where(space => Moved(space) && !InUnchanged(space)).Select(space => new Name("", LastPart(space)));
    }

    /// <summary>A file that has a changed name outside of its bodies passes the change on to all who name the file's own types.</summary>
    private bool AddDependants(HashSet<Name> changed)
    {
        for (var open = new Stack<Name>(changed); open.TryPop(out var name);)
        {
            foreach (var file in _all.Where(file => Reaches(file.Words, name)))
            {
                Full.Add(file);
                var passesOn = Reaches(file.SurfaceWords, name);
                if (passesOn && file.IsPervasive || IsMost(Full.Count))
                {
                    return false;
                }
                foreach (var own in file.Declares.Where(own => passesOn && changed.Add(own)))
                {
                    open.Push(own);
                }
            }
        }
        return true;
    }
}
