package lanes_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
)

const ledger = `namespace Bank;
public interface ILedger { decimal BalanceOf(string account); void Post(string account, decimal amount, int retries = 3); string Name { get; set; } }
public interface IStore<T> { Task<T?> Load(int id); }
public record Entry(string Account, decimal Amount);
public enum Kind { Credit, Debit }
public class MemoryLedger { public MemoryLedger(int size) { } private int Size => 0; public class Page { } }
public abstract class Rule { protected abstract bool Allows(Entry entry); public int Rank() => 0; }
public static class Api { public static Task<Entry> Fetch() => throw null!; public static Task<List<int>> All() => throw null!; public static int Count() => 0; }`

// slips each lie in a file of their own. The first error in it must have the hint, and its first related place the line.
var slips = []struct {
	code, hint  string
	relatedLine int
}{
	{`class A { decimal F(ILedger l) => l.GetBalance("a"); }`, "^`ILedger` has `decimal BalanceOf\\(string account\\)`, .*`void Post", 2},
	{`class A { object? F(Entry? e) => e?.Total; }`, "`decimal Amount { get; init; }`", 4},
	{`class A { Kind F() => Kind.Debited; }`, "has `Debit`, `Credit`", 5},
	{`class A { object F(Entry e) => e with { Acount = "" }; }`, "has `string Account", 4},
	{`class A { int F(List<int> l) => l.Cout; }`, "has `int Count { get; }`", 0},
	{`class A { object F() => new MemoryLedger.Pages(); }`, "`Page`", 6},
	{`class A { object F(int[] a) => a.ToImmutableArray(); }`, "extension method; add `using System.Collections.Immutable;`", 0},
	{`class A { object F(Entry e) => e.Doubled(); }`, "extension method; add `using Bank.Extras;`", 1},
	{`class A { object F() => new StringBuilder(); }`, "add `using System.Text;`", 0},
	{`class A { [JsonIgnore] public int N { get; set; } }`, "add `using System.Text.Json.Serialization;`", 0},
	{`class A { object F() => new InMemoryLedger(); }`, "^Did you mean `MemoryLedger`\\?$", 6},
	{`class A { object F() => new Spaceship(); }`, "^$", 0},
	{`class A { Page? p; }`, "write `Bank.MemoryLedger.Page`", 6},
	{`class A { int F(int count) => counts; }`, "^Did you mean `count`", 1},
	{`using Bank.Extra; class A { }`, "`Bank.Extras`", 0},
	{`class A { [Fact] void F() { } }`, "package xunit", 0},
	{`class A { object F() => WebApplication.Create(); }`, "Microsoft.NET.Sdk.Web", 0},
	{`class A { Outsider? o; }`, "Add `<ProjectReference Include=\"../Other/Other.csproj\" />` to App/App.csproj", 1},
	{`class A { void F(ILedger l) => l.Post("a"); }`, "`void Post\\(string account, decimal amount, int retries = 3\\)`", 2},
	{`class A { void F(ILedger l) => l.Post(Api.Count(), 1m); }`, "`void Post\\(", 2},
	{`class A { object F() => new Entry("a"); }`, "^It is declared as `Entry\\(string Account, decimal Amount\\)`", 4},
	{`class A : MemoryLedger { }`, "`MemoryLedger\\(int size\\)`", 6},
	{`class A { string F() => Api.Count(); }`, "`public static int Count\\(\\)`", 8},
	{`class A { int F(MemoryLedger m) => m.Size; }`, "`private int Size", 6},
	{`class A : IStore<Entry> { }`, "needs `public Task<Entry\\?> Load\\(int id\\)`", 3},
	{`class A : IStore<string> { public string Load(int id) => ""; }`, "needs `public Task<string\\?> Load.* It has `public string Load", 3},
	{`class A : Rule { }`, "needs `protected override bool Allows\\(Entry entry\\)`", 7},
	{`abstract class A : Rule { protected override bool Allow(Entry entry) => true; }`, "`protected abstract bool Allows", 7},
	{`class A { string F() => Api.Fetch().Account; }`, "Put `await` before it, and make the method async", 8},
	{`class A { async Task F() { var all = Api.All(); foreach (var n in all) { } } }`, "Put `await` where `all` gets its value\\.$", 1},
	{`class A { Entry F() => Api.Fetch(); }`, "Put `await`", 8},
	{`class A { int F() => Api.All().Sum(); }`, "Put `await`", 8},
	{`class A { Task<int> F() => Api.Fetch(); }`, "^`Fetch` is declared as", 8},
	{`class A { async Task<int> F() => await Api.Count(); }`, "`static int Count\\(\\)` gives no task", 8},
	{`class A { void F() { } void F() { } }`, "There is another at", 1},
}

func TestHintsComeFromSymbolsAndAreTheSameInBothLanes_long(t *testing.T) {
	g := newGate(t)
	submitted := files{
		"Bank/Bank.csproj": project("", ""), "Bank/Ledger.cs": ledger,
		"Bank/Extras.cs":     "namespace Bank.Extras; public static class More { public static Entry Doubled(this Entry e) => e; }",
		"Other/Other.csproj": project("", ""), "Other/Outsider.cs": "public class Outsider { }",
		"App/App.csproj": project("", `<ItemGroup><ProjectReference Include="../Bank/Bank.csproj" /></ItemGroup>`),
	}
	for i, slip := range slips {
		submitted[fmt.Sprintf("App/S%d.cs", i)] = fmt.Sprintf("using Bank; namespace S%d; %s", i, slip.code)
	}
	submission := submitted.submission()
	submission.Options.AllErrors = new(true)
	fast := g.build(submission)
	for i, slip := range slips {
		at := slices.IndexFunc(fast.Diagnostics, func(d api.Diagnostic) bool { return d.Path == fmt.Sprintf("App/S%d.cs", i) })
		if at < 0 {
			t.Fatalf("no error in %s", slip.code)
		}
		d := fast.Diagnostics[at]
		if !regexp.MustCompile(slip.hint).MatchString(d.Hint) || append(d.Places(), api.Related{})[0].Line != slip.relatedLine {
			t.Errorf("%s\n%s: %s\n%+v", slip.code, d.Code, d.Hint, d.Places())
		}
	}
	submission.Options.Lane = api.LaneFull
	g.agree(fast, g.build(submission))
}

func TestHintsNeverShowWhatAHiddenFileDeclares(t *testing.T) {
	g := newGate(t)
	submission := files{
		"Hidden.cs": `namespace Inner { public class Zebra { } public static class More { public static int Twice(this int n) => n; } }
			public interface IOracle { int Answer(int zebra); }
			public class Oracle { public const int Zebra = 424242; public int ZebraCount() => 0; public int Ask(int zebra) => 0; }
			public class OracleZebra { }
			public partial class Shared { public int Zebras => 0; }`,
		"Code.cs": `public partial class Shared { public int Visible(int n = Oracle.Zebra) => n; }
			class A : IOracle { }
			class B { object[] F(Oracle o, Shared s) => [o.Count(), o.Ask(), new OracleZebr(), s.Unknown, s.Visible(""), 1.Twice(), o.Ask(1).Length]; }`,
	}.submission()
	submission.Files[1].Hidden, submission.Options.AllErrors = true, new(true)
	for _, lane := range []api.Lane{api.LaneAuto, api.LaneFull} {
		submission.Options.Lane = lane
		var advice []any
		for _, d := range g.build(submission).Diagnostics {
			advice = append(advice, d.Hint, d.Related)
		}
		said, _ := json.Marshal(advice)
		if regexp.MustCompile(`(?i)zebra|424242|Inner|Hidden\.cs`).Match(said) || !strings.Contains(string(said), "int Visible(") {
			t.Errorf("in the lane %s: %s", lane, said)
		}
	}
}

func TestAnErrorInAGuardedFileGoesToTheAuthorWhoCanMendIt(t *testing.T) {
	g := newGate(t)
	submission := files{
		"A.cs":      "public class Money { } public class Account { }",
		"Checks.cs": "public class Money { } class Checks { int F(Account a) => a.Balance; string G() => 1; }",
	}.withAuthors()
	submission.Protect, submission.Options.AllErrors = []string{"Checks.cs"}, new(true)
	var got []string
	for _, d := range g.build(submission).Diagnostics {
		got = append(got, d.Code+" in "+d.Path+" for "+d.Author)
	}
	if want := "CS0101 in Checks.cs for A.cs, CS1061 in Checks.cs for A.cs, CS0029 in Checks.cs for Checks.cs"; strings.Join(got, ", ") != want {
		t.Errorf("got %q", got)
	}
}

// Each round's summary lists the codes that are new, fixed and unchecked.
func TestOnlyWhatARoundCheckedIsFixed(t *testing.T) {
	t.Parallel()
	rounds := []struct {
		changed files
		want    string
	}{
		{files{"A.cs": `class A { int F() => "1"; int G() => missing; }`, "B.cs": "class B { }"}, "[] [] []"},
		{files{"B.cs": "class B { int z }"}, "[CS1002] [] [CS0029 CS0103]"},
		{files{"B.cs": "class B : Gone { }"}, "[CS0246] [CS1002] [CS0029 CS0103]"},
		{files{"B.cs": "class B { }", "A.cs": `class A { int F() => 1; int G() => missing; }`}, "[] [CS0246 CS0029] []"},
	}
	for _, lane := range []api.Lane{api.LaneAuto, api.LaneFull} {
		t.Run(string(lane), func(t *testing.T) {
			g, base := newGate(t), admission.Base{}
			for _, round := range rounds {
				submission := round.changed.submission()
				submission.Options.Lane = lane
				base = g.round(base, submission)
				if got := changes(base.Build); got != round.want {
					t.Fatalf("after %v: got %s, want %s", round.changed, got, round.want)
				}
			}
		})
	}
}

func TestAMissingEntryPointDoesNotHideWhatARoundFixed(t *testing.T) {
	g := newGate(t)
	for code, startup := range map[string]string{"CS5001": "", "CS1555": "<StartupObject>Gone</StartupObject>"} {
		for _, lane := range []api.Lane{api.LaneAuto, api.LaneFull} {
			var built admission.Base
			for _, value := range []string{`"one"`, "1"} {
				s := files{"App.csproj": project("<OutputType>Exe</OutputType>"+startup, ""), "A.cs": "class A { int N() => " + value + "; }"}.submission()
				s.Options.Lane = lane
				built = g.round(built, s)
			}
			got := built.Build
			if len(got.Diagnostics) != 1 || got.Diagnostics[0].Code != code || changes(got) != "[] [CS0029] []" {
				t.Errorf("%s in the %s lane: new, fixed and unchecked are %s, beside %+v", code, got.Lane, changes(got), got.Diagnostics)
			}
		}
	}
}

func changes(build api.Build) string {
	var added, fixed, unchecked []string
	for _, d := range build.Diagnostics {
		if d.New != nil && *d.New {
			added = append(added, d.Code)
		}
	}
	for _, d := range build.Fixed {
		fixed = append(fixed, d.Code)
	}
	for _, d := range build.Unchecked {
		unchecked = append(unchecked, d.Code)
	}
	return fmt.Sprint(added, fixed, unchecked)
}
