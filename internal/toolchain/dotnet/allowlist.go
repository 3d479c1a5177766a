package dotnet

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
)

// wordProperties reach the compiler's command line or a file's name, so their values are words and nothing else.
var wordProperties = set(`
	TargetFramework TargetFrameworks OutputType Nullable ImplicitUsings LangVersion AssemblyName RootNamespace StartupObject
	DefineConstants AllowUnsafeBlocks CheckForOverflowUnderflow Optimize DebugType DebugSymbols Deterministic PlatformTarget
	NoWarn WarningLevel WarningsAsErrors WarningsNotAsErrors TreatWarningsAsErrors CodeAnalysisTreatWarningsAsErrors
	AnalysisLevel AnalysisMode EnableNETAnalyzers EnforceCodeStyleInBuild RunAnalyzers RunAnalyzersDuringBuild
	GenerateDocumentationFile GenerateAssemblyInfo GenerateTargetFrameworkAttribute EnablePreviewFeatures
	Version VersionPrefix VersionSuffix AssemblyVersion FileVersion InformationalVersion PackageId PackageVersion NeutralLanguage
	IsPackable IsPublishable IsTestProject UserSecretsId ManagePackageVersionsCentrally SatelliteResourceLanguages
	InvariantGlobalization ServerGarbageCollection ConcurrentGarbageCollection TieredCompilation TieredPGO RollForward
	PublishAot PublishTrimmed PublishSingleFile PublishReadyToRun SelfContained IsTrimmable IsAotCompatible UseAppHost TrimMode
	RuntimeIdentifier RuntimeIdentifiers GenerateProgramFile GenerateRuntimeConfigurationFiles CopyLocalLockFileAssemblies`)

// textProperties only become strings in attributes or in a package's metadata.
var textProperties = set(`
	Authors Company Product Title AssemblyTitle Description Copyright PackageTags PackageDescription PackageReleaseNotes
	PackageLicenseExpression PackageProjectUrl PackageReadmeFile RepositoryUrl RepositoryType`)

// itemMetadata lists the allowed items, and what each may say besides Include.
var itemMetadata = map[string]map[string]bool{
	"Using":              set("Remove Alias Static"),
	"InternalsVisibleTo": set(""),
	"FrameworkReference": set(""),
	"PackageReference":   set("Version PrivateAssets IncludeAssets ExcludeAssets"),
	"PackageVersion":     set("Version"),
	"ProjectReference":   set("PrivateAssets"),
	"Folder":             set(""),
	"None":               set("Update Remove CopyToOutputDirectory CopyToPublishDirectory Pack PackagePath"),
	"Content":            set("Update Remove CopyToOutputDirectory CopyToPublishDirectory"),
}

var (
	words = regexp.MustCompile(`^[\pL\pN_.;,+\s-]*$`)
	// MSBuild expands $(…), @(…) and %(…), and unescapes %XX.
	expands = regexp.MustCompile(`[$@]\(|%[(0-9A-Fa-f]`)
)

// checkProject says why a project or a shared props file is not purely declarative.
func (l *Layout) checkProject(file string, content []byte) error {
	root, err := parseXML(content)
	if err != nil {
		return err
	}
	if root.name != "Project" {
		return errors.New("is not a <Project>")
	}
	sdk := root.take("Sdk")
	if isProject(file) && sdk != "Microsoft.NET.Sdk" && sdk != "Microsoft.NET.Sdk.Web" || !isProject(file) && sdk != "" {
		return fmt.Errorf("has the Sdk %.80q", sdk)
	}
	if err := root.onlyChildren(); err != nil {
		return err
	}
	for _, group := range root.children {
		check := checkProperty
		if group.name == "ItemGroup" {
			check = func(item *element) error { return l.checkItem(file, item) }
		} else if group.name != "PropertyGroup" {
			return group.offList()
		}
		group.take("Label")
		if err := group.onlyChildren(); err != nil {
			return err
		}
		for _, child := range group.children {
			if err := check(child); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkProperty(p *element) error {
	value, err := p.onlyText()
	name := strings.ToLower(p.name)
	switch {
	case !wordProperties[name] && !textProperties[name]:
		return p.offList()
	case err != nil:
		return err
	case wordProperties[name] && words.MatchString(strings.Replace(value, "$("+p.name+")", "", 1)):
		return nil
	case textProperties[name] && !expands.MatchString(value):
		return nil
	}
	return fmt.Errorf("gives <%s> a value that is not a plain literal", p.name)
}

func (l *Layout) checkItem(file string, item *element) error {
	allowed, ok := itemMetadata[item.name]
	if !ok {
		return item.offList()
	}
	l.packages = l.packages || item.name == "PackageReference"
	values := item.attributes
	for _, child := range item.children {
		value, err := child.onlyText()
		if err != nil {
			return err
		}
		values = append(values, attribute{child.name, value})
	}
	for _, a := range values {
		if a.name != "Include" && !allowed[strings.ToLower(a.name)] {
			return fmt.Errorf("has %.80s on <%s>", a.name, item.name)
		}
		if expands.MatchString(a.value) || strings.Contains(a.value, `"`) {
			return fmt.Errorf("gives <%s> a value that is not a plain literal", item.name)
		}
		if a.name == "Include" || a.name == "Update" || a.name == "Remove" {
			if err := l.checkItemPaths(file, item.name, a.value); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkItemPaths keeps the items that name files inside the submission.
func (l *Layout) checkItemPaths(file, kind, list string) error {
	if kind != "None" && kind != "Content" && kind != "Folder" && kind != "ProjectReference" {
		return nil
	}
	l.copies = l.copies || kind == "None" || kind == "Content"
	for spec := range strings.SplitSeq(list, ";") {
		// A path in a shared file is relative to each project below it. If it stays inside the submission from here, it
		// also does from those deeper folders.
		target, inside := resolve(file, spec)
		if !inside || kind == "ProjectReference" && !isProject(target) {
			return fmt.Errorf("has a <%s> for %.80q, outside the submission's projects and data", kind, spec)
		}
		// The planner has no source files, so it would not see what such an item does with them.
		if kind != "ProjectReference" && kind != "Folder" && !isData(target) || strings.HasSuffix(target, "*") {
			l.irregular = true
		}
	}
	return nil
}

// resolve returns the submitted path that file means by a relative path, and whether that stays inside the submission.
func resolve(file, relative string) (target string, inside bool) {
	relative = strings.ReplaceAll(strings.TrimSpace(relative), `\`, "/")
	target = path.Join(path.Dir(file), relative)
	climbsOutOfGlob := strings.Contains(relative, "*") && strings.Contains(relative[strings.Index(relative, "*"):], "..")
	return target, !path.IsAbs(relative) && !strings.Contains(relative, ":") && !strings.HasPrefix(target+"/", "../") && !climbsOutOfGlob
}
