using System.Collections.Immutable;
using System.Reflection;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.Text;

namespace Gate.Compile;

/// <summary>
/// The few internal parts of Roslyn that csc uses and its public interface lacks. With them, analyzers watch the one
/// compilation that emits, and no method is bound twice. The image does not build on an SDK that has moved them.
/// </summary>
internal static class Roslyn
{
    private const BindingFlags Any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;

    private static readonly Type s_driver = Internal("Diagnostics.AnalyzerDriver");
    private static readonly Type s_manager = Internal("Diagnostics.AnalyzerManager");
    private static readonly MethodInfo s_attach = s_driver.GetMethods(Any).Single(m => m.Name == "CreateAndAttachToCompilation" && m.GetParameters().Length == 10);
    private static readonly MethodInfo s_diagnostics = s_driver.GetMethod("GetDiagnosticsAsync", Any)!;
    private static readonly MethodInfo s_suppress =
        s_driver.GetMethod("ApplyProgrammaticSuppressions", Any, [typeof(ImmutableArray<Diagnostic>), typeof(Compilation), typeof(CancellationToken)])!;

    // As csc does, skip an analyzer that can only say what a build never shows.
    private static readonly object s_hiddenAndInfo = Enum.Parse(Internal("Diagnostics.SeverityFilter"), "Hidden, Info");

    private static readonly Action<Compilation, SyntaxTree?> s_completeTrees =
        typeof(Compilation).GetMethod("CompleteTrees", Any)!.CreateDelegate<Action<Compilation, SyntaxTree?>>();

    private static readonly Func<Stream, Encoding?, SourceHashAlgorithm, bool, SourceText> s_decode =
        Internal("Text.EncodedStringText").GetMethod("Create", Any, [typeof(Stream), typeof(Encoding), typeof(SourceHashAlgorithm), typeof(bool)])!
            .CreateDelegate<Func<Stream, Encoding?, SourceHashAlgorithm, bool, SourceText>>();

    /// <summary>Whether it is an error in itself, and not a warning that was promoted.</summary>
    public static Func<Diagnostic, bool> IsTrueError { get; } = typeof(Diagnostic).GetMethod("IsUnsuppressableError", Any)!.CreateDelegate<Func<Diagnostic, bool>>();

    /// <summary>Decodes a file's bytes as csc does.</summary>
    public static SourceText Decode(byte[] content)
    {
        try
        {
            return s_decode(new MemoryStream(content), null, SourceHashAlgorithm.Sha256, false);
        }
        catch (InvalidDataException)
        {
            throw new UnsureException("a file is not text");
        }
    }

    private static Type Internal(string name) => typeof(Compilation).Assembly.GetType($"Microsoft.CodeAnalysis.{name}", throwOnError: true)!;

    private static object? Call(MethodInfo method, object? target, params object?[] arguments) =>
        method.Invoke(target, BindingFlags.DoNotWrapExceptions, null, arguments, null);

    /// <summary>Analyzers that follow a compilation as it is bound.</summary>
    public sealed class Analysis : IDisposable
    {
        private readonly CancellationTokenSource _stop = new();
        private readonly object _driver;
        private volatile bool _threw;

        public Analysis(Compilation compilation, ImmutableArray<DiagnosticAnalyzer> analyzers, AnalyzerOptions options)
        {
            var manager = Activator.CreateInstance(s_manager, Any, null, [analyzers], null);
            object?[] arguments = [compilation, analyzers, options, manager, (Action<Diagnostic>)(_ => _threw = true), false, s_hiddenAndInfo, false, null, _stop.Token];
            _driver = Call(s_attach, null, arguments)!;
            Compilation = (Compilation)arguments[8]!;
        }

        /// <summary>The compilation to bind and emit.</summary>
        public Compilation Compilation { get; }

        /// <summary>Adds the analyzers' diagnostics to the compiler's, and lets suppressors have their say.</summary>
        public ImmutableArray<Diagnostic> Finish(ImmutableArray<Diagnostic> compilers)
        {
            s_completeTrees(Compilation, null);
            var all = compilers.AddRange(((Task<ImmutableArray<Diagnostic>>)Call(s_diagnostics, _driver, Compilation, _stop.Token)!).GetAwaiter().GetResult());
            all = all.IsEmpty ? all : (ImmutableArray<Diagnostic>)Call(s_suppress, _driver, all, Compilation, _stop.Token)!;
            return _threw ? throw new UnsureException("an analyzer threw") : all;
        }

        public void Dispose()
        {
            _stop.Cancel();
            ((IDisposable)_driver).Dispose();
            _stop.Dispose();
        }
    }
}
