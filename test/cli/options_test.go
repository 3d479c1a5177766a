package cli_test

import "testing"

const (
	ownTimer = "using System.Timers;\nclass Clock { Timer timer = new Timer(10); }"
	pointer  = "class Lamp { unsafe int Read(int* at) => *at; }"
	nothing  = "class Desk { public string Name() => null; }"
)

func TestAHintNamesTheFlagThatMendsTheSuppliedProject(t *testing.T) {
	u := remote(t)
	u.write("Clock.cs", ownTimer)
	u.write("Lamp.cs", pointer)
	u.write("Desk.cs", nothing)
	out, _ := u.gate(1, "build", ".", "--warnings-as-errors", "--all-errors")
	contains(t, out, "--implicit-usings=false", "--unsafe allows", "--nullable=false")
	u.write("Old.cs", "#if !NET8_0\n#error another framework\n#endif\nclass Old { }")
	u.gate(0, "build", ".", "--warnings-as-errors", "--implicit-usings=false", "--unsafe", "--nullable=false", "--framework", "net8.0")

	m := u.mcp("--mcp-roots", u.dir)
	text, _ := m.call(false, "build", object{
		"folder": ".", "warnings_as_errors": true, "implicit_usings": false, "unsafe": true, "nullable": false, "framework": "net8.0",
	})
	contains(t, text, "PASSED")
	must(t, m.input.Close())
	m.server.exits(0)
}
