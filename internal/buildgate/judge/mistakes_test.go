package judge

import (
	"slices"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

func TestSlipsAreWarningsThatNameTheNearestPath(t *testing.T) {
	job := &buildgate.Job{
		Tenant: "t", BuildLogic: api.LogicGate, Options: buildgate.Options{WarningsAsErrors: true}, MaxDiagnostics: 10,
		Files:   []buildgate.File{buildgate.NewFile("Cart.cs", nil), buildgate.NewFile("src/Contracts/Money.cs", nil)},
		Protect: []string{"Contracts/**", "cart.cs"}, Owners: []buildgate.Owner{{Glob: "Carts.cs", Author: "ann"}},
	}
	result := Verdict(job, buildgate.Observation{Compilation: buildgate.Compilation{Ending: buildgate.Ending{Exit: new(0)}, Blank: []string{"Cart.cs"}}})
	var got []string
	for _, d := range result.Diagnostics {
		got = append(got, d.Code+" "+d.Path+" "+d.Message)
	}
	want := []string{
		`GATE0012  The glob "Carts.cs" in owners matches no file. The nearest path is "Cart.cs".`,
		`GATE0012  The glob "Contracts/**" in protect matches no file. The nearest path is "src/Contracts/Money.cs".`,
		"GATE0013 Cart.cs This source file has no code in it.",
	}
	if !slices.Equal(got, want) || result.Status != api.StatusPassed || result.Counts.Warnings != len(want) {
		t.Errorf("%s: %q", result.Status, got)
	}
	warned := CacheKey(job, "d")
	job.Owners = nil
	if CacheKey(job, "d") == warned {
		t.Error("a build would get the warnings on another's globs")
	}
}
