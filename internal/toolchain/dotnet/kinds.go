package dotnet

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
)

func hasSuffix(p string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(s string) bool { return len(p) >= len(s) && strings.EqualFold(p[len(p)-len(s):], s) })
}

func isSource(p string) bool   { return hasSuffix(p, ".cs") }
func isProject(p string) bool  { return hasSuffix(p, ".csproj") }
func isSolution(p string) bool { return hasSuffix(p, ".sln", ".slnx") }

func isAnalyzerConfig(p string) bool {
	return path.Base(p) == ".editorconfig" || path.Base(p) == ".globalconfig"
}

func isSharedProps(p string) bool {
	return path.Base(p) == "Directory.Build.props" || path.Base(p) == "Directory.Packages.props"
}

// isSisterSource reports a source of another of .NET's languages, or a script.
func isSisterSource(p string) bool { return hasSuffix(p, ".csx", ".fs", ".fsi", ".fsx", ".vb") }

// dataKinds are the extensions that count as data even beside build logic.
var dataKinds = set(`.md .markdown .txt .rst .json .jsonl .yml .yaml .toml .ini .env .csv .tsv .xml .sql .http .log
	.html .htm .css .js .ts .svg .png .jpg .jpeg .gif .ico .sh .ps1 .bat .cmd .py .gitignore .gitattributes .gitkeep .dockerignore`)

// readKinds are those that MSBuild, the SDK or the test runner reads, loads or compiles without being told to, besides
// projects and solutions.
var readKinds = set(`.props .targets .tasks .overridetasks .rsp .user .projitems .pubxml .slnf .config .editorconfig .globalconfig
	.ruleset .runsettings .razor .cshtml .xaml .resx .resw .restext .resources .licx .dll .exe .winmd .so`)

// isData reports a file that the SDK at most copies.
func isData(p string) bool {
	name := strings.ToLower(path.Base(p))
	if name == "global.json" || name == "runtimeconfig.template.json" || strings.HasSuffix(name, ".lock.json") {
		return false
	}
	kind := path.Ext(name)
	return !readKinds[kind] && !strings.HasSuffix(kind, "proj") && !isSource(name) && !isSolution(name)
}

// isPlainData is narrower: it leaves out kinds, such as templates, that build logic may well be there to read.
func isPlainData(p string) bool {
	kind := strings.ToLower(path.Ext(p))
	return isData(p) && (dataKinds[kind] || kind == "") // LICENSE, Dockerfile, Makefile
}

// set returns the words of a list, in lower case.
func set(words string) map[string]bool {
	s := map[string]bool{}
	for word := range strings.FieldsSeq(strings.ToLower(words)) {
		s[word] = true
	}
	return s
}

// classify holds each submitted file against the allowlist of declarative content.
func (l *Layout) classify() {
	for _, f := range l.Files {
		var err error
		switch {
		case f.Path == l.Supplied, isSource(f.Path), isData(f.Path):
			continue
		case isProject(f.Path), isSharedProps(f.Path):
			err = l.checkProject(f.Path, f.Content)
		case isSolution(f.Path):
			err = l.checkSolution(f)
		case !isAnalyzerConfig(f.Path):
			err = errors.New("is of a kind that can change a build")
		}
		l.record(f.Path, err)
	}
	if len(l.logic) == 0 {
		return
	}
	for _, f := range l.Files {
		if isData(f.Path) && !isPlainData(f.Path) {
			l.record(f.Path, errors.New("is of a kind that the build logic beside it may read"))
		}
	}
}

// record notes a file that steers the build: as logic if there is a reason, and else as settings.
func (l *Layout) record(p string, whyLogic error) {
	if whyLogic != nil {
		l.logic = append(l.logic, buildgate.Finding{Path: p, Why: whyLogic.Error()})
	} else {
		l.settings = append(l.settings, p)
	}
}
