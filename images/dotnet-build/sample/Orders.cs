// What the tools are warmed on: the constructs that submissions mostly use, so that the compiler's code for them is hot.
using System.Text;

namespace Sample;

public enum State { Open, Paid, Shipped }

public sealed record Item(string Sku, int Count, decimal Price);

public readonly record struct Address(string Street, string? Flat);

public interface IOrders
{
    Task<Order?> FindAsync(Guid id, CancellationToken stop = default);

    decimal Total(IReadOnlyList<Item> items);
}

/// <summary>An order.</summary>
public class Order
{
    private readonly List<Item> _items = [];

    public event EventHandler<Item>? Added;

    public required Guid Id { get; init; }

    public State State { get; private set; } = State.Open;

    public IReadOnlyList<Item> Items => _items;

    public void Add(Item item)
    {
        ArgumentNullException.ThrowIfNull(item);
        if (State is not State.Open || item.Count <= 0)
        {
            throw new InvalidOperationException($"cannot add {item.Sku} to {Id}");
        }
        _items.Add(item with { Sku = item.Sku.Trim() });
        Added?.Invoke(this, item);
    }

    public override string ToString()
    {
        var text = new StringBuilder();
        for (var i = 0; i < _items.Count; i++)
        {
            text.Append(i).Append(": ").AppendLine(_items[i].Sku);
        }
        return text + State switch { State.Open => "open", State.Paid => "paid", _ => "gone" };
    }
}

public sealed class Orders(decimal tax) : IOrders, IDisposable
{
    private readonly Dictionary<Guid, Order> _orders = new();
    private readonly SemaphoreSlim _lock = new(1);

    public async Task<Order?> FindAsync(Guid id, CancellationToken stop = default)
    {
        await _lock.WaitAsync(stop);
        try
        {
            return _orders.TryGetValue(id, out var order) ? order : null;
        }
        finally
        {
            _lock.Release();
        }
    }

    public decimal Total(IReadOnlyList<Item> items) => items.Where(i => i.Price > 0).Sum(i => i.Count * i.Price) * (1 + tax);

    public IEnumerable<(string Sku, int Count)> Best<T>(int top, Func<Item, T> key)
    {
        foreach (var group in _orders.Values.SelectMany(o => o.Items).GroupBy(key).OrderByDescending(g => g.Count()).Take(top))
        {
            yield return (group.First().Sku, group.Count());
        }
    }

    public void Dispose() => _lock.Dispose();
}
