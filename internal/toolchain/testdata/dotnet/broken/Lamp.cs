class Lamp
{
    public int Size() => "é😀".Length + missing;
}
