class Total {
    int total = 3 * shop.Price.UNIT;
}
