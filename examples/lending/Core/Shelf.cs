using System.Collections.Concurrent;
using System.Collections.Immutable;
using Lending.Contracts;

namespace Lending.Storage;

public sealed class MemoryShelf(IEnumerable<Book> books) : IShelf
{
    private readonly ConcurrentBag<Loan> _loans = [];

    public Task<Book?> FindBook(string isbn) => Task.FromResult(books.FirstOrDefault(book => book.Isbn == isbn));

    public Task<IReadOnlyList<Loan>> LoansOf(string member) =>
        Task.FromResult<IReadOnlyList<Loan>>(_loans.Where(loan => loan.Member == member).ToImmutableList());

    public Task<int> CountLent(string isbn) => Task.FromResult(_loans.Count(loan => loan.Isbn == isbn && loan.State != LoanState.Returned));

    public Task SaveLoan(Loan loan)
    {
        _loans.Add(loan);
        return Task.CompletedTask;
    }
}
