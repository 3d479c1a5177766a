using System.Globalization;
using System.Text.Json;
using Lending.Contracts;
using Lending.Rules;
using Lending.Storage;

var today = new DateOnly(2026, 3, 2);
var shelf = new MemoryShelf([new Book("0-14-044913-9", "Crime and Punishment", 1)]);
var desk = new Desk(shelf, new DailyFee(0.25m));

Loan? lent = await desk.Lend("0-14-044913-9", "m-17", today);
Console.WriteLine(JsonSerializer.Serialize(lent));
foreach (var loan in await shelf.LoansOf("m-17"))
{
    Console.WriteLine($"{loan.Isbn} is due on {loan.DueOn:O}");
}
var owed = await desk.AmountOwed("m-17", today.AddDays(30));
Console.WriteLine(owed.ToString("0.00", CultureInfo.InvariantCulture));
