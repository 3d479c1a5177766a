package shop;

public class Price {
    public static final int UNIT = 7;
}
