namespace Gate.Compile;

/// <summary>A cache in two generations: what was not used while the newer one filled is dropped.</summary>
internal sealed class Recent<TKey, TValue>(long capacity)
    where TKey : notnull
    where TValue : class
{
    private Dictionary<TKey, TValue> _newer = [];
    private Dictionary<TKey, TValue> _older = [];
    private long _weight;

    public TValue Get(TKey key, Func<TValue> make, long weight = 1) => Get(key, make, _ => weight);

    public TValue Get(TKey key, Func<TValue> make, Func<TValue, long> weigh)
    {
        if (Find(key, weigh) is { } known)
        {
            return known;
        }
        var made = make();
        lock (this)
        {
            return Keep(key, made, weigh(made));
        }
    }

    public TValue? Find(TKey key, Func<TValue, long> weigh)
    {
        lock (this)
        {
            return _newer.GetValueOrDefault(key) ?? (_older.TryGetValue(key, out var known) ? Keep(key, known, weigh(known)) : null);
        }
    }

    private TValue Keep(TKey key, TValue value, long weight)
    {
        if (weight > capacity / 2)
        {
            return value;
        }
        if ((_weight += weight) > capacity / 2)
        {
            (_older, _newer, _weight) = (_newer, [], weight);
        }
        return _newer[key] = value;
    }
}
