Console.WriteLine(new Shop.Cart { new(5), new(7) }.Total().Json());
