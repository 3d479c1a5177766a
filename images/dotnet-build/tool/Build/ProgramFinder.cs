using Microsoft.CodeAnalysis;

namespace Gate.Build;

/// <summary>Picks the program to run, and adds its output folder to the plan.</summary>
internal static class ProgramFinder
{
    public const long MaxBytes = 48 << 20;

    public static void Find(Recorder build, string entry, bool named)
    {
        var plan = build.Plan;
        var programs = Enumerable.Range(0, plan.Steps.Count)
            .Where(i => build.Arguments[i].CompilationOptions.OutputKind is OutputKind.ConsoleApplication or OutputKind.WindowsApplication)
            .Where(i => plan.Steps[i].Project == entry || !named && plan.Steps.All(step => step.Project != entry))
            .ToList();
        var projects = programs.Select(i => Sdk.Relative(plan.Steps[i].Project, plan.Root)).Distinct().ToList();
        plan.NoProgram = projects.Count switch
        {
            0 when named => $"{Sdk.Relative(entry, plan.Root)} is not a project that was built with the OutputType Exe",
            0 => "no project has the OutputType Exe",
            // Of several frameworks, the newest defines the most symbols.
            1 => Collect(build, programs.MaxBy(i => build.Arguments[i].ParseOptions.PreprocessorSymbolNames.Count())),
            _ => $"there are several programs; set the entry of run or tests to one of {string.Join(", ", projects)}",
        };
    }

    /// <summary>Returns why it could not, or null.</summary>
    private static string? Collect(Recorder build, int step)
    {
        var name = build.Arguments[step].OutputFileName ?? "";
        var home = Path.GetDirectoryName(build.Plan.Steps[step].Project)!;
        var folder = Directory.GetFiles(build.Plan.Root, Path.ChangeExtension(name, ".runtimeconfig.json"), SearchOption.AllDirectories)
            .Select(config => Path.GetDirectoryName(config)!)
            .Where(dir => File.Exists(Path.Join(dir, name)) && build.Products.Find(File.ReadAllBytes(Path.Join(dir, name))) == new Rebuilt(step))
            .MaxBy(dir => Sdk.IsBelow(dir, home));
        if (folder is null)
        {
            return $"no output folder holds {name} as the compiler made it";
        }
        var files = new DirectoryInfo(folder).GetFiles("*", SearchOption.AllDirectories);
        if (files.Sum(file => file.Length) > MaxBytes)
        {
            return $"its output folder is larger than {MaxBytes >> 20} MiB";
        }
        var program = build.Plan.Program = new PlannedProgram { Step = step, Assembly = name };
        foreach (var file in files)
        {
            var (relative, content) = (Path.GetRelativePath(folder, file.FullName), File.ReadAllBytes(file.FullName));
            if (build.Products.Find(content) is { } rebuilt)
            {
                program.Rebuilt[relative] = rebuilt;
            }
            else
            {
                program.Carried[relative] = content;
            }
        }
        return null;
    }
}
