package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// noFunction names the nearest function of the visible sources. It quotes nothing that a program printed.
func noFunction(job *buildgate.Job, language buildgate.Language) []api.Diagnostic {
	var names, paths []string
	for _, f := range job.Files {
		if f.Hidden || !language.IsSource(f.Path) {
			continue
		}
		code, _ := language.Scan(text.String(f.Content))
		for _, function := range code.Functions() {
			if !function.Nested && !slices.Contains(names, function.Name) {
				names, paths = append(names, function.Name), append(paths, f.Path)
			}
		}
	}
	_, wanted := job.Callee()
	d := buildgate.GateError(api.CodeNoFunction, "", fmt.Sprintf("The tests call %s, and there is no such function.", job.Tests.Call))
	switch nearest, near := text.Nearest(wanted, names); {
	case near && nearest == wanted:
		d.Path, d.Hint = paths[slices.Index(names, nearest)], "One of that name is declared where the tests cannot reach it. Put it at the top level of its file, or in a class there."
	case near:
		d.Path, d.Message = paths[slices.Index(names, nearest)], d.Message+" The nearest is "+nearest+"."
	case len(names) > 0:
		d.Path, d.Message = paths[0], d.Message+" The code declares "+diagnostics.Clip(strings.Join(names, ", "), 200)+"."
	}
	return []api.Diagnostic{d}
}
