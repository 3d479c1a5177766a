package dotnet

import (
	"testing"

	"github.com/buildgate/buildgate/api"
)

func TestOnlyErrorsAboutTheBuildFilesAreMisconfiguration(t *testing.T) {
	const usings = "obj/Debug/A.GlobalUsings.g.cs"
	for _, c := range []struct {
		errors [][2]string
		want   bool
	}{
		{nil, false},
		{[][2]string{{"CS1617", ""}, {"CS2001", ""}}, true},
		{[][2]string{{"CS8400", usings}}, true},
		{[][2]string{{"CS0246", usings}}, false},
		{[][2]string{{"CS5001", ""}}, false},
		{[][2]string{{"CS8400", usings}, {"CS1002", "A.cs"}}, false},
	} {
		var list []api.Diagnostic
		for _, e := range c.errors {
			list = append(list, api.Diagnostic{Severity: api.SeverityError, Origin: api.OriginCompiler, Code: e[0], Path: e[1], Generated: e[1] == usings})
		}
		if got := MarkMisconfigured(list); got != c.want || got && list[0].Hint == "" {
			t.Errorf("%v: got %v, %+v", c.errors, got, list)
		}
	}
}
