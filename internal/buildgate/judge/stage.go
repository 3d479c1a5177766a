package judge

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

var compilerStages = []api.Stage{api.StageNone, api.StageSyntax, api.StageDeclarations, api.StageBodies}

// CompareStages orders the compiler's stages.
func CompareStages(a, b api.Stage) int {
	return cmp.Compare(slices.Index(compilerStages, a), slices.Index(compilerStages, b))
}

// checkedFolders says how far a failed build got in each folder: as far as in the least checked of its sources.
func checkedFolders(built buildgate.Compilation) map[string]api.Stage {
	least := map[string]api.Stage{}
	for _, source := range built.Sources {
		stage, folder := built.Reached[source], path.Dir(source)
		if !slices.Contains(compilerStages, stage) {
			stage = api.StageNone
		}
		if other, known := least[folder]; !known || CompareStages(stage, other) < 0 {
			least[folder] = stage
		}
	}
	checked := map[string]api.Stage{}
	// In this order, each comes after the folders above it.
	for _, folder := range append([]string{"."}, slices.Sorted(maps.Keys(least))...) {
		if stage, known := least[folder]; known && stage != StageIn(checked, folder) {
			checked[folder] = stage
		}
	}
	if len(checked) == 0 {
		return nil
	}
	return checked
}

// StageIn returns how far a build got in a folder.
func StageIn(checked map[string]api.Stage, folder string) api.Stage {
	for checked[folder] == "" && folder != path.Dir(folder) {
		folder = path.Dir(folder)
	}
	return cmp.Or(checked[folder], api.StageNone)
}

// Compiled reports whether the build itself was good, whatever came of a run or of tests.
func Compiled(result api.Result) bool {
	return result.Status == api.StatusPassed || result.Cause == api.CauseRun || result.Cause == api.CauseTests || result.Run != nil
}
