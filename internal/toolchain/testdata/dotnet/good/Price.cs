static class Price
{
    public const int Unit = 7;
}
