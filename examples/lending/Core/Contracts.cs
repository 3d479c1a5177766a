namespace Lending.Contracts;

public enum LoanState { Open, Overdue, Returned }

public sealed record Book(string Isbn, string Title, int Copies);

public sealed record Loan(string Isbn, string Member, DateOnly DueOn, LoanState State);

public interface IShelf
{
    Task<Book?> FindBook(string isbn);
    Task<IReadOnlyList<Loan>> LoansOf(string member);
    Task<int> CountLent(string isbn);
    Task SaveLoan(Loan loan);
}

public abstract class FeePolicy
{
    public abstract decimal FeeFor(Loan loan, DateOnly today);
}
