namespace Shop;

public class Cart : List<Price>
{
    public Price Total() => new(this.Sum(price => price.Cents));
}
