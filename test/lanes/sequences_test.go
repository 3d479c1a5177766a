package lanes_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

// chain is a solution in which App refers to Rules, and Rules to Core.
var chain = files{
	"Core/Core.csproj":   project("", ""),
	"Rules/Rules.csproj": project("", `<ItemGroup><ProjectReference Include="../Core/Core.csproj" /></ItemGroup>`),
	"App/App.csproj":     project("<OutputType>Exe</OutputType>", `<ItemGroup><ProjectReference Include="../Rules/Rules.csproj" /></ItemGroup>`),
	"Core/Item.cs":       `public class Item { public const int Most = 9; public string Sku => "a"; public int Count(int extra = 1) => 2 + extra; }`,
	"Core/Box.cs":        `public struct Box { private int _held; public int Held() => _held++; }`,
	"Rules/Rule.cs":      `public static class Rule { public static int Of(Item item) => item.Sku.Length * 3; public static int Size<T>() where T : unmanaged => 4; }`,
	"App/Program.cs":     `var item = new Item(); Console.Write(item.Count() switch { Item.Most => 0, 1 => 1, var n => n + Item.Most + Rule.Of(item) + Rule.Size<Box>() });`,
}

// Each of these is made, and taken back when it is drawn again.
var switches = []struct{ path, from, to string }{
	{"Core/Item.cs", "2 + extra", "5 + extra"},
	{"Core/Item.cs", "Most = 9", "Most = 1"},
	{"Core/Item.cs", "int extra = 1", "int extra = 7"},
	{"Core/Item.cs", "string Sku", "string? Sku"},
	{"Core/Item.cs", "public int Count", "[Obsolete] public int Count"},
	{"Core/Box.cs", "private int _held;", "private string? _unused; private int _held;"},
	{"Rules/Rule.cs", "Length * 3", "Length * 8"},
	{"Rules/Rule.cs", "=> 4;", "=> 4L;"},
	{"App/Program.cs", "var item", "var idle = 0; var item"},
}

func TestASequenceOfEditsToASolutionGetsWhatAWholeCompilationGets_long(t *testing.T) {
	g, random, edited := newGate(t), rand.New(rand.NewPCG(2026, 14)), maps.Clone(chain)
	edits, seen := 40, map[api.Status]int{}
	if *all {
		edits = 2000
	}
	for n := range edits {
		s := switches[random.IntN(len(switches))]
		if !strings.Contains(edited[s.path], s.to) {
			s.from, s.to = s.to, s.from
		}
		edited[s.path] = strings.Replace(edited[s.path], s.to, s.from, 1)
		if n%8 == 0 { // so that many of them compile
			edited = maps.Clone(chain)
		}
		// The compiler has never seen these sources, so it can remember nothing of them.
		unseen := maps.Clone(edited)
		for path := range unseen {
			if strings.HasSuffix(path, ".cs") {
				unseen[path] += fmt.Sprint("\n// ", n)
			}
		}
		got, want := g.build(edited.running(api.Run{})), g.build(unseen.running(api.Run{}))
		g.agree(got, want)
		if got.Lane != api.LaneFast || got.Evidence.Sources != want.Evidence.Sources || got.Run != nil && got.Run.Stdout != want.Run.Stdout {
			t.Fatalf("edit %d, %+v:\n%+v\n%+v", n, s, got, want)
		}
		seen[got.Status]++
	}
	if seen[api.StatusPassed] < edits/5 || seen[api.StatusFailed] < edits/5 {
		t.Errorf("the edits gave %v", seen)
	}
}
