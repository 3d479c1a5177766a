Console.WriteLine(new Shop.Price(1));
