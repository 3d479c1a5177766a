package dotnet

import (
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
)

// NuGet reads none of these properties and items, and its restore runs none of these targets.
var (
	unrestoredProperties = set(`TargetFramework OutputType Nullable ImplicitUsings LangVersion RootNamespace AssemblyName StartupObject
		DefineConstants AllowUnsafeBlocks CheckForOverflowUnderflow Optimize DebugType NoWarn WarningLevel WarningsAsErrors
		TreatWarningsAsErrors GenerateDocumentationFile InvariantGlobalization IsPackable EnableDefaultCompileItems Features`)
	unrestoredItems   = set("Compile None Content EmbeddedResource Folder Using InternalsVisibleTo")
	unrestoredTargets = set("Build BeforeBuild AfterBuild CoreBuild Compile BeforeCompile CoreCompile AfterCompile PreBuildEvent PostBuildEvent")

	unescapedPath = regexp.MustCompile(`^[\w./-]+$`)
)

// RestoredAhead returns the framework of a lone project that has nothing to restore. The image has the result for that.
func (l *Layout) RestoredAhead() (framework string) {
	steersToo := func(p string) bool { return p != l.Entry && p != l.StandsFor && !isAnalyzerConfig(p) }
	if len(l.Projects) != 1 || l.Entry != l.Projects[0] || !unescapedPath.MatchString(l.Entry) || l.ChosenFramework() != "" ||
		slices.ContainsFunc(l.settings, steersToo) || slices.ContainsFunc(l.logic, func(f buildgate.Finding) bool { return steersToo(f.Path) }) {
		return ""
	}
	root, err := parseXML(l.Files[slices.IndexFunc(l.Files, func(f buildgate.File) bool { return f.Path == l.Entry })].Content)
	if err != nil || root.take("Sdk") != "Microsoft.NET.Sdk" || root.onlyChildren() != nil {
		return ""
	}
	for _, part := range root.children {
		if !leavesRestoreAlone(part) {
			return ""
		}
		for _, property := range part.children {
			if part.name == "PropertyGroup" && strings.EqualFold(property.name, "TargetFramework") {
				framework = string(property.text)
			}
		}
	}
	if !slices.Contains(Frameworks(), framework) {
		return ""
	}
	return framework
}

func leavesRestoreAlone(part *element) bool {
	switch part.name {
	case "PropertyGroup":
		return part.onlyChildren() == nil && !slices.ContainsFunc(part.children, func(property *element) bool {
			_, err := property.onlyText()
			return err != nil || !unrestoredProperties[strings.ToLower(property.name)]
		})
	case "ItemGroup":
		return !slices.ContainsFunc(part.children, func(item *element) bool { return !unrestoredItems[strings.ToLower(item.name)] })
	case "Target":
		hooks := strings.Fields(strings.ReplaceAll(part.take("BeforeTargets")+";"+part.take("AfterTargets"), ";", " "))
		return len(hooks) > 0 && !slices.ContainsFunc(hooks, func(hook string) bool { return !unrestoredTargets[strings.ToLower(hook)] })
	}
	return false
}
