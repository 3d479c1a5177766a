// Adds the two numbers on a line. It is wrong on purpose: an int overflows.
var numbers = Console.ReadLine()!.Split();
Console.WriteLine(int.Parse(numbers[0]) + int.Parse(numbers[1]));
