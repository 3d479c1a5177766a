package lanes_test

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/buildgate/buildgate/api"
)

// hazards is a project in which a change to one file shows in another.
var hazards = files{
	"Limits.cs":    `namespace Shop.Core; public static class Limits { public const int Most = 9; public static int Twice(int n) => n * 2; }`,
	"Derived.cs":   `namespace Shop.Core; public static class Derived { public const int Next = Limits.Most + 1; }`,
	"Switch.cs":    `using Shop.Core; namespace Shop.Use; class Switch { int Of(int n) => n switch { Derived.Next => 0, 2 => 1, _ => 2 }; public byte Small = Derived.Next; }`,
	"Counter.cs":   `namespace Shop.Core; class Counter { internal int Hits; }`,
	"Setter.cs":    `namespace Shop.Core; class Setter { void Set() { Holder.Get().Hits = 1; } }`,
	"Holder.cs":    `namespace Shop.Core; static class Holder { public static Counter Get() => new(); }`,
	"PartA.cs":     `namespace Shop.Parts; partial class Whole { private int _spare = 1; public string Name { get; } partial void Hook(); }`,
	"PartB.cs":     `namespace Shop.Parts; partial class Whole { public Whole() { Name = "a"; } int Read() => _spare; }`,
	"Shape.cs":     `namespace Shop.Shapes; public interface IShape { int Area(); }`,
	"Base.cs":      `namespace Shop.Shapes; public abstract class Base : IShape { public virtual int Area() => 1; public string Label => "a"; }`,
	"Square.cs":    `namespace Shop.Shapes; public class Square : Base { public override int Area() => 4; }`,
	"Maker.cs":     `namespace Shop.Make; public static class Maker { public static Shapes.Square Make() => new(); }`,
	"Far.cs":       `namespace Shop.Far; class Far { int Size() => Make.Maker.Make().Label.Length; }`,
	"Cell.cs":      `namespace Shop.Values; public struct Cell(string text) { public int Size = text.Length; public int Read() => Size; }`,
	"Pinned.cs":    `using Shop.Values; namespace Shop.Pins; class Pinned { static int Of<T>() where T : unmanaged => 1; public int N = Of<Cell>(); }`,
	"Words.cs":     `namespace Shop.Text; public static class Words { public static int Count(string text) => text.Length; }`,
	"Shout.cs":     `using Shop.Text; namespace Shop.Loud; class Shout { string Of(string text) => text.Trim(); Timer? Clock => null; }`,
	"Lone.cs":      `namespace Shop.Lone; class Lone { }`,
	"Idle.cs":      `using Shop.Lone; namespace Shop.Idle; class Idle { }`,
	"Mark.cs":      `namespace Shop.Marks; [AttributeUsage(AttributeTargets.Class)] public class MarkAttribute(int rank) : Attribute { public int Rank => rank; }`,
	"Marked.cs":    `using Shop.Marks; namespace Shop.Tagged; [Mark(1)] class Marked { }`,
	"Kind.cs":      `namespace Shop.Kinds; public enum Kind { One, Two }`,
	"Pick.cs":      `using Shop.Kinds; namespace Shop.Picks; class Pick { int Of(Kind kind) => kind switch { Kind.One => 1, Kind.Two => 2, _ => 0 }; }`,
	"Alias.cs":     `using Id = Shop.Kinds.Kind; using static Shop.Core.Limits; namespace Shop.Aliased; class Alias { Id First => Id.Two; int N => Twice(Most); }`,
	"Pattern.cs":   `using System.Text.RegularExpressions; namespace Shop.Patterns; static partial class Pattern { public static Regex Word() => new("a+"); }`,
	"Platform.cs":  `namespace Shop.Systems; public static class Platform { public static void Beep() { } }`,
	"Beeper.cs":    `namespace Shop.Beeps; class Beeper { void Go() => Systems.Platform.Beep(); }`,
	"Waiter.cs":    `namespace Shop.Waits; class Waiter { async Task<int> Go() { await Task.Yield(); return 1; } }`,
	"Events.cs":    `namespace Shop.Events; class Source { public event Action? Fired; public void Fire() => Fired?.Invoke(); }`,
	"Usings.cs":    `namespace Shop.Globals;`,
	"Start.cs":     `namespace Shop.Starts; static class Start { static void Begin() { } }`,
	"Settings.cs":  `namespace Shop.Settings; public class Settings { public string? Host { get; init; } }`,
	"Configure.cs": `namespace Shop.Configure; class Configure { object Make() => new Settings.Settings(); }`,
}

// roundEdits are each made, and taken back when drawn again. With no text to replace, the file is added or deleted.
var roundEdits = []struct{ path, from, to string }{
	{"Limits.cs", "Most = 9", "Most = 1"}, {"Limits.cs", "Most = 9", "Most = 300"}, {"Limits.cs", "n * 2", "n * 2L"},
	{"Limits.cs", "n * 2", "n * 3"}, {"Limits.cs", "int Twice", "int Double"},
	{"Setter.cs", "Holder.Get().Hits = 1;", "_ = 1;"}, {"Setter.cs", "Hits = 1", `Hits = "one"`}, {"Counter.cs", "int Hits;", "int Hits, Misses;"},
	{"PartB.cs", "=> _spare", "=> 2"}, {"PartB.cs", `Name = "a";`, "_ = 0;"}, {"PartB.cs", "int Read", "partial void Other() { } int Read"},
	{"Shape.cs", "int Area();", "int Sides(); int Area();"}, {"Base.cs", "virtual int", "new int"}, {"Base.cs", "string Label", "string? Label"},
	{"Base.cs", "public string Label", "[Obsolete] public string Label"}, {"Square.cs", ": Base", ": Object"},
	{"Cell.cs", "=> Size", "=> text.Length"}, {"Words.cs", "(string text)", "(this string text)"}, {"Shout.cs", "text.Trim()", "text.Count().ToString()"},
	{"Timer.cs", "", "namespace Shop.Text; public class Timer { }"}, {"Task.cs", "", "namespace Shop; class Task<T> { }"},
	{"Twin.cs", "", "namespace Shop.Kinds; public enum Kind { }"}, {"System.cs", "", "namespace Shop.Make.Shapes; class Other { }"},
	{"Lone.cs", "Shop.Lone;", "Shop.Moved;"}, {"Mark.cs", "Targets.Class", "Targets.Method"}, {"Mark.cs", "int rank", "byte rank, int unread"},
	{"Kind.cs", "One, Two", "One, Two = 0"}, {"Kind.cs", "One, Two", "One, Three"}, {"Pick.cs", ", _ => 0", " /* no more */"},
	{"Pattern.cs", `public static Regex Word() => new("a+");`, `[GeneratedRegex("a+")] public static partial Regex Word();`},
	{"Pattern.cs", `"a+"`, `"(a"`}, {"Platform.cs", "public static void", `[System.Runtime.Versioning.SupportedOSPlatform("windows")] public static void`},
	{"Waiter.cs", "await Task.Yield(); return 1;", "Span<int> s = [1]; await Task.Yield(); return s[0];"},
	{"Waiter.cs", "{ await", "{ try { } catch (Exception e) { throw e; } await"}, {"Waiter.cs", "return 1;", "return 1 /* no end */"},
	{"Events.cs", "Fired?.Invoke()", "Console.Beep()"}, {"Usings.cs", "namespace Shop.Globals;", "global using System.Timers;"},
	{"Start.cs", "Begin()", "Main()"}, {"Top.cs", "", "var Limits = 1; Console.Write(Limits);"},
	{"Settings.cs", "public string?", "public required string?"}, {"Far.cs", "namespace", "#pragma warning disable CS8602\nnamespace"},
	{"Lone.cs", "namespace", "#if OFF\n#endif\nnamespace"}, {"Off.cs", "", "#if OFF\nclass Off { }\n#endif"},
}

// unnamedEffects each change what another file gets, without any name that leads there.
var unnamedEffects = []struct {
	files    files
	from, to string // in A.cs
}{
	{files{"A.cs": `class A { void M(S[] s) { ref S r = ref s[0]; } }`, "S.cs": `struct S { public int X; }`}, "ref S r = ref s[0];", ""},
	{files{"A.cs": `public class Bar { }`, "Foo.cs": `public class Foo { }`, "Info.cs": `[assembly: CLSCompliant(true)]`}, "Bar", "FOO"},
	{files{
		"A.cs": `[System.Text.Json.Serialization.JsonSerializable(typeof(Model))] partial class A : System.Text.Json.Serialization.JsonSerializerContext { }` + "\nclass B { }",
		"M.cs": `class Model { [System.Text.Json.Serialization.JsonInclude] public int X; }`,
	}, "[", "// ["},
	{files{
		"A.cs": `class A { void M(WebApplication app) => app.MapGet("/{id}", Handlers.Get); }`, "W.csproj": web(project("", "")),
		"H.cs": `static class Handlers { public static string Get(int id) => ""; static void Main() { } }`,
	}, "{id}", "{id?}"},
}

func TestARoundSeesEffectsThatNoNameLeadsTo(t *testing.T) {
	g := newGate(t)
	for _, c := range unnamedEffects {
		f := withFiller(c.files)
		before := g.build(f.submission())
		f["A.cs"] = strings.Replace(f["A.cs"], c.from, c.to, 1)
		after := g.build(f.submission())
		if after.Lane != api.LaneFast || len(before.Diagnostics) != 0 || len(after.Diagnostics) != 1 {
			t.Errorf("%s, in the %s lane: %+v, then %+v", f["A.cs"], after.Lane, before.Diagnostics, after.Diagnostics)
		}
	}
}

func TestARuleThatIsOffByDefaultRunsOnceASettingNamesIt(t *testing.T) {
	g := newGate(t)
	for severity, want := range map[string]string{"warning": "passed fast CA1002@A.cs", "default": "passed fast"} {
		f := files{".editorconfig": "[*.cs]\ndotnet_diagnostic.CA1002.severity = " + severity, "A.cs": "public class A { public List<int> L() => []; }"}
		g.expect(f.submission(), want)
	}
}

// withFiller adds files that depend on nothing, so that the hazards are the smaller part.
func withFiller(f files) files {
	f = maps.Clone(f)
	for n := range 12 {
		f[fmt.Sprintf("Filler%d.cs", n)] = fmt.Sprintf("namespace Shop.Filler%d;\npublic class Box\n{\n    public int Size(string text)\n    {\n        return text.Length;\n    }\n}\n", n)
	}
	return f
}

// inSolution puts the files into a library, beside an application that uses it.
func (f files) inSolution(library string) files {
	moved := files{
		"Lib/Lib.csproj": library,
		"App/App.csproj": project("", `<ItemGroup><ProjectReference Include="../Lib/Lib.csproj" /></ItemGroup>`),
		"App/Use.cs":     `class Use { public byte N = Shop.Core.Derived.Next; int L => Shop.Make.Maker.Make().Label.Length; }`,
	}
	for path, content := range withFiller(files{}) {
		moved["App/"+path] = strings.Replace(content, "Shop.", "App.", 1)
	}
	for path, content := range f {
		moved["Lib/"+path] = content
	}
	return moved
}

// partCounter counts the builds of which only a part was compiled.
type partCounter struct {
	slog.Handler
	count *atomic.Int64
}

func (partCounter) Enabled(context.Context, slog.Level) bool { return true }

func (c partCounter) Handle(_ context.Context, record slog.Record) error {
	if strings.Contains(record.Message, "only what had changed") {
		c.count.Add(1)
	}
	return nil
}

func TestRoundsOnManyFilesGetWhatAWholeCompilationGets_long(t *testing.T) {
	counter := partCounter{slog.DiscardHandler, new(atomic.Int64)}
	g, random, start := newLoggedGate(t, slog.New(counter)), rand.New(rand.NewPCG(2026, 12)), withFiller(hazards)
	rounds, seen := 0, map[api.Status]int{}
	compare := func(what string, f files, allErrors bool) {
		s := f.submission()
		s.Options.AllErrors = &allErrors
		got := g.build(s)
		s.Options.Cache = new(false) // which also keeps the compiler from what it remembers
		want := g.build(s)
		g.agree(got, want)
		if t.Failed() || got.Evidence.Sources != want.Evidence.Sources || got.Complete != want.Complete {
			t.Fatalf("round %d, %s:\n%+v\n%+v", rounds, what, got, want)
		}
		rounds++
		seen[got.Status]++
	}
	apply := func(f files, n int) string {
		switch e := roundEdits[n]; {
		case e.from == "" && f[e.path] != "":
			delete(f, e.path)
		case e.from == "":
			f[e.path] = e.to
		case strings.Contains(f[e.path], e.to):
			f[e.path] = strings.Replace(f[e.path], e.to, e.from, 1)
		default:
			f[e.path] = strings.Replace(f[e.path], e.from, e.to, 1)
		}
		return fmt.Sprint(roundEdits[n])
	}

	g.expect(start.submission(), "passed fast")
	for n := range roundEdits {
		edited := maps.Clone(start)
		compare(apply(edited, n), edited, false)
		g.expect(start.submission(), "passed fast")
	}

	shapes := []func(files) files{
		func(f files) files { return f },
		func(f files) files { return f.inSolution(project("", "")) },
		func(f files) files {
			return f.inSolution(project("<TreatWarningsAsErrors>true</TreatWarningsAsErrors>", ""))
		},
		func(f files) files {
			return f.inSolution(project("<GenerateDocumentationFile>true</GenerateDocumentationFile>", ""))
		},
	}
	sequences, paths := len(shapes), slices.Sorted(maps.Keys(start))
	if *all {
		sequences = 200
	}
	for sequence := range sequences {
		edited, allErrors, last := maps.Clone(start), sequence%3 == 2, 0
		for range 10 {
			what := ""
			switch path := paths[random.IntN(len(paths))]; random.IntN(6) {
			case 0:
				edited[path] = mutate(random, start[path])
				what = edited[path]
			case 1:
				what = apply(edited, last)
			case 2:
				edited, what = maps.Clone(start), "back to the start"
			default:
				last = random.IntN(len(roundEdits))
				what = apply(edited, last)
			}
			compare(what, shapes[sequence%len(shapes)](edited), allErrors)
		}
	}
	t.Logf("%d rounds: %v; %d builds were compiled in part", rounds, seen, counter.count.Load())
	if min(seen[api.StatusPassed], seen[api.StatusFailed], int(counter.count.Load())) < rounds/5 {
		t.Error("too few of one kind")
	}
}
