package golang_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
)

func TestAClashNamesTheOtherDeclaration(t *testing.T) {
	result := executortest.Shared(t).Build(files{
		"a.go": library + "type Cart struct{}\n/* é */ func (Cart) Add() {}\n",
		"z.go": library + "\nfunc (Cart) Add() {}\nvar Cart int\n",
	}.Submission())
	var got []string
	for _, d := range result.Diagnostics {
		for _, other := range d.Places() {
			got = append(got, fmt.Sprintf("%s:%d %s:%d:%d", d.Path, d.Line, other.Path, other.Line, other.Column))
		}
	}
	if strings.Join(got, ", ") != "z.go:3 a.go:3:21, z.go:4 a.go:2:6" {
		t.Errorf("%q\n%+v", got, result.Diagnostics)
	}
}

func TestASyntaxErrorLeavesItsPackageUnchecked(t *testing.T) {
	for source, want := range map[string]api.Stage{
		"func B() { _ = missing }":                  api.StageBodies,
		"func B() {":                                api.StageSyntax,
		"func B() { for i := 0; i < 3; j := 1 {} }": api.StageSyntax, // which go/parser accepts
	} {
		result := executortest.Shared(t).Build(files{"a.go": wrong, "b.go": library + source}.Submission())
		if result.Checked["."] != want {
			t.Errorf("%s: checked %v", source, result.Checked)
		}
	}
}

func TestACrashIsTheLastReportInWhatAProgramPrinted(t *testing.T) {
	for body, want := range map[string]string{
		`print("recovered from panic: earlier\n\nmore"); _ = []int{}[len(os.Args)]`: "panic: runtime error: index out of range",
		`defer func() { panic("second") }(); panic("first")`:                        "panic: first\n\tpanic: second",
		`debug.SetMaxStack(1 << 16); main()`:                                        "fatal error: stack overflow",
	} {
		source := "package main\nimport (\"os\"; \"runtime/debug\")\nvar _, _ = os.Args, debug.Stack\nfunc main() { " + body + " }"
		result := executortest.Shared(t).Build(files{"main.go": source}.Running(api.Run{}))
		if d := result.Diagnostics[0]; d.Line != 4 || !strings.Contains(d.Message, "code 2:\n"+want) {
			t.Errorf("%s: %+v", body, d)
		}
	}
}
