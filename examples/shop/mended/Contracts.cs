namespace Shop;

public sealed record Item(string Sku, int Quantity);

public interface IPricing
{
    decimal PriceOf(Item item);
}
