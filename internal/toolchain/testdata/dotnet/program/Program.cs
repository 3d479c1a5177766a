switch (args[0])
{
    case "echo":
        foreach (var arg in args[1..]) Console.Write(arg + "|");
        Console.Write(Console.In.ReadToEnd());
        Console.Error.Write("done");
        break;
    case "exit":
        return 3;
    case "hang":
        Thread.Sleep(Timeout.Infinite);
        break;
    case "hog":
        var all = new List<byte[]>();
        while (true)
        {
            all.Add(new byte[8 << 20]);
            Array.Fill(all[^1], (byte)1);
        }
}
return 0;
