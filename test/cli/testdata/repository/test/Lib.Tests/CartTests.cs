public class CartTests
{
    public bool AnEmptyCartIsFree() => new Shop.Cart().Total().Cents == 0;
}
