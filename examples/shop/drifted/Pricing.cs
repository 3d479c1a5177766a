namespace Shop;

public sealed class Pricing(IReadOnlyDictionary<string, double> prices) : IPricing
{
    public double PriceOf(Item item) => prices[item.Sku] * item.Quantity;
}
