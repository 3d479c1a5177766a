static class Total
{
    public static int Of(int count) => count * Price.Unit;
}
