namespace Shop;

public record Price(int Cents)
{
    public string Json() => Newtonsoft.Json.JsonConvert.ToString(Math.Abs(Cents));
}
