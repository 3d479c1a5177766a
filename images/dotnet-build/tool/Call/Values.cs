using System.Collections;
using System.Globalization;
using System.Numerics;
using System.Runtime.CompilerServices;
using System.Text;
using System.Text.Json;

namespace Gate.Call;

internal sealed class NotPlainException(string message) : Exception(message);

/// <summary>Turns JSON into a parameter's type, and a result into JSON.</summary>
internal static class Values
{
    private const int MaxDepth = 5000;

    public static object? Convert(JsonElement given, Type type)
    {
        type = type.IsByRef ? type.GetElementType()! : type;
        if (given.ValueKind == JsonValueKind.Null && (!type.IsValueType || Nullable.GetUnderlyingType(type) is not null))
        {
            return null;
        }
        type = Nullable.GetUnderlyingType(type) ?? type;
        var inner = type.GetGenericArguments();
        return given.ValueKind switch
        {
            _ when type == typeof(object) => Convert(given, UsualType(given)),
            JsonValueKind.Number when type == typeof(BigInteger) => BigInteger.Parse(given.GetRawText(), CultureInfo.InvariantCulture),
            JsonValueKind.Number when type == typeof(double) => double.Parse(given.GetRawText(), CultureInfo.InvariantCulture),
            JsonValueKind.Number when type == typeof(int) && given.TryGetInt32(out var small) => small,
            JsonValueKind.Number when type.IsPrimitive && type != typeof(float) && type != typeof(bool) && decimal.IsInteger(given.GetDecimal()) =>
                System.Convert.ChangeType(given.GetDecimal(), type, CultureInfo.InvariantCulture),
            JsonValueKind.String when type == typeof(string) => given.GetString(),
            JsonValueKind.String when type == typeof(char[]) => given.GetString()!.ToCharArray(),
            JsonValueKind.String when type.IsEnum => Enum.Parse(type, given.GetString()!),
            JsonValueKind.Array when type.IsArray && type.GetArrayRank() == 2 => Grid(given, type.GetElementType()!),
            JsonValueKind.Array when type.IsArray => ArrayOf(given, type.GetElementType()!),
            JsonValueKind.Array when type.IsAssignableTo(typeof(ITuple)) =>
                Activator.CreateInstance(type, [.. given.EnumerateArray().Select((item, i) => Convert(item, inner[i]))]),
            JsonValueKind.Array when inner.Length == 1 =>
                Activator.CreateInstance(Concrete(type, typeof(List<>), typeof(HashSet<>)), [ArrayOf(given, inner[0])]),
            JsonValueKind.Object when inner.Length == 2 && type.IsAssignableTo(typeof(IEnumerable)) => DictionaryOf(given, type, inner),
            _ => given.Deserialize(type, Lenient.Options),
        };
    }

    /// <summary>A class of its own, so that the serializer is loaded only if it is needed.</summary>
    private static class Lenient
    {
        public static readonly JsonSerializerOptions Options = new() { IncludeFields = true, PropertyNameCaseInsensitive = true, MaxDepth = MaxDepth };
    }

    private static Type UsualType(JsonElement given) => given.ValueKind switch
    {
        JsonValueKind.Number => given.TryGetInt32(out _) ? typeof(int) : given.TryGetInt64(out _) ? typeof(long) : typeof(double),
        JsonValueKind.String => typeof(string),
        JsonValueKind.Array => typeof(List<object>),
        JsonValueKind.Object => typeof(Dictionary<string, object>),
        _ => typeof(bool),
    };

    private static Type Concrete(Type type, params Type[] usual) =>
        type.IsInterface ? usual.Select(open => open.MakeGenericType(type.GetGenericArguments())).First(type.IsAssignableFrom) : type;

    private static Array ArrayOf(JsonElement given, Type each)
    {
        var (array, i) = (Array.CreateInstance(each, given.GetArrayLength()), 0);
        foreach (var item in given.EnumerateArray())
        {
            array.SetValue(Convert(item, each), i++);
        }
        return array;
    }

    private static Array Grid(JsonElement given, Type each)
    {
        var rows = given.EnumerateArray().Select(row => ArrayOf(row, each)).ToList();
        var grid = Array.CreateInstance(each, rows.Count, rows.FirstOrDefault()?.Length ?? 0);
        for (var i = 0; i < grid.Length; i++)
        {
            var (row, column) = Math.DivRem(i, rows[0].Length);
            grid.SetValue(rows[row].GetValue(column), row, column);
        }
        return grid;
    }

    private static IDictionary DictionaryOf(JsonElement given, Type type, Type[] inner)
    {
        var made = (IDictionary)Activator.CreateInstance(Concrete(type, typeof(Dictionary<,>)))!;
        foreach (var member in given.EnumerateObject())
        {
            made[System.Convert.ChangeType(member.Name, inner[0], CultureInfo.InvariantCulture)] = Convert(member.Value, inner[1]);
        }
        return made;
    }

    public static string Quote(string text) =>
        $"\"{string.Concat(text.Select(unit => unit is < ' ' or '"' or '\\' || char.IsSurrogate(unit) ? $"\\u{(int)unit:x4}" : unit.ToString()))}\"";

    public static void Write(object? value, StringBuilder json, int depth)
    {
        _ = value switch
        {
            _ when depth > MaxDepth => throw new NotPlainException("that contains itself, or is nested too deeply"),
            null => json.Append("null"),
            bool flag => json.Append(flag ? "true" : "false"),
            string or char or Enum or StringBuilder => json.Append(Quote(value.ToString()!)),
            double or float when System.Convert.ToDouble(value, CultureInfo.InvariantCulture) is var number && !double.IsFinite(number) =>
                json.Append($$"""{"$float":"{{(double.IsNaN(number) ? "nan" : number < 0 ? "-inf" : "inf")}}"}"""),
            IFormattable number when value.GetType().IsPrimitive || value is decimal or BigInteger or Int128 =>
                json.Append(number.ToString(null, CultureInfo.InvariantCulture)),
            ITuple tuple => WriteAll("""{"$tuple":[""", Enumerable.Range(0, tuple.Length).Select(i => tuple[i]), "]}"),
            IDictionary map => WriteAll("""{"$dict":[""", map.Keys.Cast<object>().Select(key => new[] { key, map[key] }), "]}"),
            Array { Rank: 2 } grid => WriteAll("[", Enumerable.Range(0, grid.GetLength(0))
                .Select(row => Enumerable.Range(0, grid.GetLength(1)).Select(column => grid.GetValue(row, column))), "]"),
            IEnumerable set when value.GetType().GetInterface("ISet`1") is not null => WriteAll("""{"$set":[""", set, "]}"),
            IEnumerable items => WriteAll("[", items, "]"),
            _ => WriteAll("""{"$dict":[""", Members(value), "]}"),
        };

        StringBuilder WriteAll(string open, IEnumerable items, string close)
        {
            var start = json.Append(open).Length;
            foreach (var item in items)
            {
                Write(item, json.Append(json.Length > start ? "," : ""), depth + 1);
            }
            return json.Append(close);
        }
    }

    private static IEnumerable<object?[]> Members(object value)
    {
        var type = value.GetType();
        if (type.Namespace?.StartsWith("System", StringComparison.Ordinal) == true && !type.Name.StartsWith("KeyValuePair", StringComparison.Ordinal))
        {
            throw new NotPlainException($"of the type {type.Name}, which is not plain data");
        }
        const System.Reflection.BindingFlags own = System.Reflection.BindingFlags.Public | System.Reflection.BindingFlags.Instance;
        return type.GetFields(own).Select(field => new[] { field.Name, field.GetValue(value) })
            .Concat(type.GetProperties(own).Where(p => p.GetIndexParameters().Length == 0).Select(p => new[] { p.Name, p.GetValue(value) }));
    }
}
