namespace Gate.Advice;

/// <summary>The package or the project SDK that a missing name needs.</summary>
internal static class Packages
{
    private const string Suite = " With `tests.suite` and no project file, the gate adds it.";

    /// <summary>Those that models use most. The gate may not have them, so their symbols cannot be asked.</summary>
    private static readonly (string Package, string Namespace, string Types, string Note)[] s_wellKnown =
    [
        ("xunit", "Xunit", "FactAttribute TheoryAttribute InlineDataAttribute MemberDataAttribute", Suite),
        ("NUnit", "NUnit", "TestAttribute TestFixtureAttribute TestCaseAttribute SetUpAttribute", Suite),
        ("MSTest", "Microsoft.VisualStudio.TestTools", "TestClassAttribute TestMethodAttribute DataRowAttribute", Suite),
        ("Newtonsoft.Json", "Newtonsoft", "JsonConvert JObject JArray JToken", ""),
        ("Microsoft.EntityFrameworkCore", "Microsoft.EntityFrameworkCore", "DbContext DbSet DbContextOptions ModelBuilder", ""),
        ("Microsoft.Data.SqlClient", "Microsoft.Data.SqlClient", "SqlConnection SqlCommand", ""),
        ("Moq", "Moq", "Mock", ""),
        ("FluentAssertions", "FluentAssertions", "", ""),
        ("FluentValidation", "FluentValidation", "AbstractValidator", ""),
        ("AutoMapper", "AutoMapper", "", ""),
        ("CsvHelper", "CsvHelper", "", ""),
        ("Dapper", "Dapper", "", ""),
        ("MediatR", "MediatR", "", ""),
        ("Serilog", "Serilog", "", ""),
    ];

    public static Tip? WellKnown(Site site, Wanted wanted)
    {
        var known = s_wellKnown.FirstOrDefault(k => wanted.IsNamespace
            ? (wanted.Name + ".").StartsWith(k.Namespace + ".", StringComparison.Ordinal)
            : k.Types.Split(' ').Intersect(wanted.TypeNames).Any());
        return known.Package is null
            ? null
            : new Tip($"It comes from the package {known.Package}, which needs a `PackageReference` in {ProjectFile(site)}.{known.Note}", []);
    }

    /// <summary>Looks in what the gate has, and the project does not refer to.</summary>
    public static Tip? AtHand(Site site, Wanted wanted)
    {
        if (Catalog.InWebFramework(wanted))
        {
            return new Tip($"It comes with ASP.NET Core, which needs `<Project Sdk=\"Microsoft.NET.Sdk.Web\">` in {ProjectFile(site)}.", []);
        }
        return Catalog.InFeed(wanted) is var (id, version)
            ? new Tip($"It comes from a package that the gate has. Add `<PackageReference Include=\"{id}\" Version=\"{version}\" />` to {ProjectFile(site)}.", [])
            : null;
    }

    private static string ProjectFile(Site site) => site.Solution.ProjectFileOf(site.Error.Path!) ?? "a project file of your own";
}
