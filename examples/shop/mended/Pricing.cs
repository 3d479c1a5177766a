namespace Shop;

public sealed class Pricing(IReadOnlyDictionary<string, decimal> prices) : IPricing
{
    public decimal PriceOf(Item item) => prices[item.Sku] * item.Quantity;
}
