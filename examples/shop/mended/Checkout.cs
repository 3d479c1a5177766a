namespace Shop;

public sealed class Checkout(IPricing pricing)
{
    public decimal Total(IEnumerable<Item> cart) => cart.Sum(item => pricing.PriceOf(item));
}
