package lanes_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
)

// shop is a project whose files depend on each other.
var shop = files{
	"Item.cs": `namespace Shop;
public sealed record Item(string Sku, int Quantity);
public interface IPricing { decimal PriceOf(Item item); }
public static class Bounds { public const int Most = 9; }`,
	"Pricing.cs": `namespace Shop;
public class Pricing : IPricing { public virtual decimal PriceOf(Item item) => item.Sku.Length * item.Quantity; }
public partial class Cart { private readonly List<Item> _items = []; private partial bool Fits(Item item); }`,
	"Cart.cs": `namespace Shop;
public sealed class Free : Pricing { public override decimal PriceOf(Item item) => 0; }
public partial class Cart
{
    private partial bool Fits(Item item) => item.Quantity switch { Bounds.Most => false, 1 => true, _ => item.Sku != "" };
    public decimal Total(IPricing pricing) => _items.Where(Fits).Sum(pricing.PriceOf);
}`,
}

// drifts each leave their own file right, and break another.
var drifts = []struct{ path, from, to string }{
	{"Item.cs", "int Quantity", "int Count"},
	{"Item.cs", "decimal PriceOf", "double PriceOf"},
	{"Item.cs", "string Sku", "string? Sku"},
	{"Item.cs", "Most = 9", "Most = 1"},
	{"Item.cs", "const int", "static readonly int"},
	{"Item.cs", "namespace Shop;", "namespace Shop.Model;"},
	{"Item.cs", "public sealed record", "[Obsolete] public sealed record"},
	{"Pricing.cs", "virtual ", ""},
	{"Pricing.cs", "public class Pricing", "internal class Pricing"},
	{"Pricing.cs", "private readonly List<Item> _items = []; ", ""},
}

func TestMutationsThatBreakAnotherFileGetTheSameDiagnosticsInBothLanes(t *testing.T) {
	t.Parallel()
	rounds := 1
	if *all {
		rounds = len(variants)
	}
	for round := range rounds {
		t.Run(fmt.Sprint("round ", round), func(t *testing.T) {
			g, submitted := newGate(t), files{}
			for i, drift := range drifts {
				// Over the rounds, each drift meets each kind of project.
				submitted[fmt.Sprintf("P%[1]d/P%[1]d.csproj", i)] = variants[(i+round)%len(variants)]
				for path, source := range shop {
					if path == drift.path {
						source = strings.Replace(source, drift.from, drift.to, 1)
					}
					submitted[fmt.Sprintf("P%d/%s", i, path)] = source
				}
			}
			fast := g.build(submitted.submission())
			for i, drift := range drifts {
				isElsewhere := func(d api.Diagnostic) bool {
					file, inProject := strings.CutPrefix(d.Path, fmt.Sprintf("P%d/", i))
					return inProject && file != drift.path && strings.HasPrefix(d.Code, "CS") && d.Code != missingDocumentation
				}
				if fast.Lane != api.LaneFast || !slices.ContainsFunc(fast.Diagnostics, isElsewhere) {
					t.Errorf("in the %s lane, %+v broke no other file", fast.Lane, drift)
				}
			}
			g.agree(fast, g.build(submitted.inFullLane()))
		})
	}
}

// missingDocumentation is reported on every file of some variants, whatever has changed.
const missingDocumentation = "CS1591"
