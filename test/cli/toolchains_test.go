package cli_test

import (
	"testing"

	"github.com/buildgate/buildgate/api"
)

const greeter = `package main

import (
	"fmt"
	"os"
)

func main() {
	var name string
	fmt.Scan(&name)
	fmt.Println(os.Args[1], name)
}
`

func TestAGoFolderIsBuiltWithItsBinFolderAndItsErrorsAreMarked(t *testing.T) {
	u := embedded(t)
	u.write("app/go.mod", "module example.com/app\n\ngo 1.22\n")
	u.write("app/main.go", greeter)
	u.write("app/bin/tool.go", "package bin\n\nvar size int = nothing\n")
	out, _ := u.gate(1, "build", "app")
	contains(t, out, "app/bin/tool.go:3:16: error go: undefined: nothing", "3 | var size int = nothing")

	u.write("app/bin/tool.go", "package bin\n")
	out, _ = u.gate(0, "build", "app/go.mod", "--format", "json")
	if build := decode[api.Build](t, out); build.Toolchain != "go" || build.Evidence.Sources.Compiled != 2 {
		t.Errorf("got %s", out)
	}
}

func TestAGoProgramRunsWithItsArgumentsAndInput(t *testing.T) {
	u := embedded(t).typing("world\n")
	u.write("main.go", greeter)
	if out, _ := u.gate(0, "run", "main.go", "--stdin", "-", "--", "hello"); out != "hello world\n" {
		t.Errorf("it printed %q", out)
	}
}

func TestImageListNamesTheImagesAndNeedsNoEngine(t *testing.T) {
	u := offline(t).with("GATE_IMAGE=", "GATE_IMAGE_GO=my/go:1")
	if out, _ := u.gate(0, "image", "list"); out != "dotnet buildgate/dotnet-build:latest\n" {
		t.Errorf("by default: %q", out)
	}
	out, _ := u.gate(0, "image", "list", "all")
	contains(t, out, "dotnet buildgate/dotnet-build:latest\n", "go my/go:1\n")
}

func TestAnUnknownToolchainIsWrongUsageAndTheKnownOnesAreNamed(t *testing.T) {
	u := offline(t)
	u.write("Lamp.cs", good)
	for _, args := range [][]string{{"build", "Lamp.cs", "--toolchain", "cobol"}, {"image", "list", "cobol"}, {"image", "build", "cobol"}} {
		_, said := u.gate(2, args...)
		contains(t, said, `"cobol"`, "dotnet, go")
	}
}

func TestAToolchainWithNoImageIsRefusedWithTheCommandThatMakesIt(t *testing.T) {
	u := embedded(t).with("GATE_TOOLCHAINS=dotnet", "GATE_IMAGE_GO=buildgate/not-there:1")
	u.write("main.go", greeter)
	_, said := u.gate(2, "build", "main.go")
	contains(t, said, "gate image build go")
}
