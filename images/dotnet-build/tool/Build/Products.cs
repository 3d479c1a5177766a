using System.Security.Cryptography;
using Microsoft.CodeAnalysis;

namespace Gate.Build;

/// <summary>Knows the compiler's outputs by their bytes, wherever MSBuild has copied them since.</summary>
internal sealed class Products
{
    private readonly Dictionary<string, Rebuilt> _byDigest = [];

    public static string AssemblyPath(CommandLineArguments arguments) => Path.Join(arguments.OutputDirectory, arguments.OutputFileName);

    /// <summary>Stands in for a compiler that was skipped, so that the rest of the build still runs.</summary>
    public static void WritePlaceholders(CommandLineArguments arguments)
    {
        foreach (var path in Paths(arguments).Select(p => p.Path).Append(arguments.DocumentationPath).OfType<string>())
        {
            File.WriteAllText(path, path);
        }
    }

    public void Add(int step, CommandLineArguments arguments)
    {
        foreach (var (path, product) in Paths(arguments).Where(p => File.Exists(p.Path)))
        {
            _byDigest[Digest(File.ReadAllBytes(path!))] = new Rebuilt(step, product);
        }
    }

    public Rebuilt? Find(byte[] content) => _byDigest.GetValueOrDefault(Digest(content));

    private static string Digest(byte[] content) => Convert.ToHexString(SHA256.HashData(content));

    private static (string? Path, Product Product)[] Paths(CommandLineArguments arguments) =>
    [
        (arguments.OutputRefFilePath, Product.ReferenceAssembly),
        (AssemblyPath(arguments), Product.Assembly),
        (arguments.EmitPdbFile ? arguments.GetPdbFilePath(arguments.OutputFileName ?? "") : null, Product.Symbols),
    ];
}
