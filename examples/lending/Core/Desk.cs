using Lending.Contracts;

namespace Lending.Rules;

public sealed class DailyFee(decimal rate) : FeePolicy
{
    public override decimal FeeFor(Loan loan, DateOnly today) => Math.Max(today.DayNumber - loan.DueOn.DayNumber, 0) * rate;
}

public sealed class Desk(IShelf shelf, FeePolicy fees)
{
    public async Task<Loan?> Lend(string isbn, string member, DateOnly today)
    {
        var book = await shelf.FindBook(isbn);
        if (book is null || await shelf.CountLent(isbn) >= book.Copies)
        {
            return null;
        }
        var loan = new Loan(book.Isbn, member, today.AddDays(21), LoanState.Open);
        await shelf.SaveLoan(loan);
        return loan;
    }

    public async Task<decimal> AmountOwed(string member, DateOnly today)
    {
        var loans = await shelf.LoansOf(member);
        return loans.Sum(loan => fees.FeeFor(loan, today));
    }
}
