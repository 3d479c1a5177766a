using System.Reflection;
using System.Text;
using System.Text.Json;
using Microsoft.Win32.SafeHandles;

namespace Gate.Call;

/// <summary>Calls a submitted method for each line on descriptor 3, and answers on descriptor 4, as internal/run/check describes.</summary>
internal static class Harness
{
    public static int Serve(string assembly, string className, string name)
    {
        var overloads = Find(Assembly.LoadFrom(assembly), className, name);
        using var calls = new StreamReader(new FileStream(new SafeFileHandle(3, false), FileAccess.Read, 0), Encoding.UTF8, false, 1 << 16);
        using var answers = new FileStream(new SafeFileHandle(4, false), FileAccess.Write, 0);
        while (calls.ReadLine() is { } line)
        {
            using var given = JsonDocument.Parse(line, new JsonDocumentOptions { MaxDepth = 10_000 });
            answers.Write(Encoding.UTF8.GetBytes(Answer(overloads, [.. given.RootElement.EnumerateArray()]) + "\n"));
        }
        Environment.Exit(0);
        return 0;
    }

    // A model may have put the method in another class, or among top-level statements, where the compiler renames it.
    private static List<MethodInfo> Find(Assembly assembly, string className, string name)
    {
        const BindingFlags any = BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Static | BindingFlags.Instance;
        return assembly.GetTypes().OrderBy(type => type.Name != className)
            .Select(type => type.GetMethods(any)
                .Where(method => method.DeclaringType!.Assembly == assembly && !method.IsAbstract)
                .Where(method => method.Name == name || method.Name.StartsWith($"<<Main>$>g__{name}|", StringComparison.Ordinal))
                .OrderBy(method => !method.IsPublic).ThenBy(method => method.GetParameters().Sum(p => Width(p.ParameterType))).ToList())
            .FirstOrDefault(methods => methods.Count > 0) ?? [];
    }

    /// <summary>Of overloads, the one with the narrowest types that fit is called.</summary>
    private static int Width(Type type) => type.HasElementType ? Width(type.GetElementType()!)
        : type.GetGenericArguments().Sum(Width) + 1 + Array.IndexOf(["Int64", "BigInteger", "Double", "Single", "Decimal", "Object"], type.Name);

    private static string Answer(List<MethodInfo> overloads, JsonElement[] given)
    {
        string? why = null;
        foreach (var method in overloads)
        {
            var parameters = method.GetParameters();
            if (given.Length > parameters.Length || parameters.Skip(given.Length).Any(parameter => !parameter.IsOptional))
            {
                why ??= $"the method takes {parameters.Length}, and was given {given.Length}";
                continue;
            }
            object?[] arguments;
            try
            {
                arguments = [.. parameters.Select((parameter, i) => i < given.Length ? Values.Convert(given[i], parameter.ParameterType) : Type.Missing)];
            }
            catch (Exception misfit) when (misfit is not OutOfMemoryException)
            {
                why = $"they are no ({string.Join(", ", parameters.Select(parameter => parameter.ParameterType.Name))})";
                continue;
            }
            return Invoke(method, arguments);
        }
        return why is null ? """{"missing":true}""" : Unfit("the arguments do not fit: " + why);
    }

    private static string Invoke(MethodInfo method, object?[] arguments)
    {
        var json = new StringBuilder("""{"value":""");
        try
        {
            var owner = method.IsStatic ? null : Activator.CreateInstance(method.DeclaringType!, nonPublic: true);
            var result = method.Invoke(owner, BindingFlags.DoNotWrapExceptions, null, arguments, null);
            if (result is Task task)
            {
                task.GetAwaiter().GetResult();
                result = method.ReturnType.GetProperty("Result")?.GetValue(task);
            }
            Values.Write(result, json, 0); // an iterator's body runs only now
            return json.Append('}').ToString();
        }
        catch (NotPlainException notPlain)
        {
            return Unfit("it returned a value " + notPlain.Message);
        }
        catch (Exception thrown) when (thrown is not OutOfMemoryException)
        {
            Console.Error.WriteLine($"Unhandled exception. {thrown}");
            return $$"""{"raised":[{{Values.Quote(thrown.GetType().Name)}}],"message":{{Values.Quote(thrown.Message)}}}""";
        }
    }

    private static string Unfit(string why) => $$"""{"unfit":{{Values.Quote(why)}}}""";
}
