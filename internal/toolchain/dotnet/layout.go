package dotnet

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/workspace"
)

// The files that the gate supplies when a submission has no project, or several and no solution.
const (
	DefaultProject  = "Submission.csproj"
	defaultSolution = "Submission.slnx"
)

// Layout is how a job's files are built.
type Layout struct {
	// Files go to the sandbox: the submitted ones that are not left out, and the one that the gate supplies.
	Files []buildgate.File
	// Sources are the submitted source files, each of which must be compiled.
	Sources []string
	// Entry is the project or solution that MSBuild gets.
	Entry string
	// Program is the project to start, if the run or the tests name one. Otherwise MSBuild's outputs decide.
	Program string
	// Projects are all the project files in Files.
	Projects []string
	// Supplied is the file that the gate added, if any, and StandsFor the submitted file that it was made from, if any.
	Supplied, StandsFor string

	// PassedOver are the submitted files that look like source, and that no build checks.
	PassedOver []string

	options  buildgate.ProjectOptions
	logic    []buildgate.Finding
	settings []string
	// copies says that the build may copy data files, or fail for want of one.
	copies bool
	// packages says that a declarative project refers to one.
	packages bool
	// irregular says that the build is declarative, but beyond what the fast lane reproduces.
	irregular bool
}

// NewLayout works out what gets built. It refuses a job with no source file, or with no single entry.
func NewLayout(job *buildgate.Job) (*Layout, *api.Refusal) {
	l := &Layout{options: job.Options.Project}
	if refusal := checkFramework(l.options.Framework); refusal != nil {
		return nil, refusal
	}
	l.leaveOutOutputs(job.Files)
	if len(l.Sources) == 0 {
		return nil, api.Refuse(api.ReasonInvalidRequest, "files", "there is no source file: a submission needs a .cs file")
	}
	if refusal := l.chooseEntry(job.Entry); refusal != nil {
		return nil, refusal
	}
	for _, f := range job.Files {
		if l.Supplied != "" && strings.HasPrefix(f.Path+"/", l.Supplied+"/") {
			return nil, api.Refuse(api.ReasonInvalidPath, "files", "%q is in the way of %q, which the gate supplies", f.Path, l.Supplied)
		}
	}
	l.classify()
	if job.Calls() && l.IsDefault() {
		l.supplyEntryPoint()
	}
	l.irregular = l.irregular || job.RunsSuite() // test packages bring targets, which only the full lane runs
	if entry := job.Launch().Entry; entry != "" && !l.IsDefault() {
		l.Program = l.projectOf(entry)
	}
	return l, nil
}

// projectOf returns the project that is at a path, was made from it, or lies nearest above it. If there is none it
// returns the path, which then names no program.
func (l *Layout) projectOf(p string) string {
	if p == l.StandsFor {
		return l.Supplied
	}
	if slices.Contains(l.Projects, p) {
		return p
	}
	for _, dir := range folders(p) {
		if i := slices.IndexFunc(l.Projects, func(project string) bool { return path.Dir(project) == dir }); i >= 0 {
			return l.Projects[i]
		}
	}
	return p
}

// IsDefault reports whether the gate's default project is what gets built.
func (l *Layout) IsDefault() bool { return l.Supplied == DefaultProject }

// HasPackages reports whether a declarative submission refers to a package.
func (l *Layout) HasPackages() bool { return l.packages }

// leaveOutOutputs drops each project's bin and obj, and every NuGet.config, since packages come from the gate's feed.
func (l *Layout) leaveOutOutputs(files []buildgate.File) {
	homes := map[string]bool{}
	for _, f := range files {
		if isProject(f.Path) {
			homes[path.Dir(f.Path)] = true
		}
	}
	if len(homes) == 0 {
		homes["."] = true
	}
	for _, f := range files {
		output := false
		for dir := path.Dir(f.Path); dir != "." && !output; dir = path.Dir(dir) {
			output = (path.Base(dir) == "bin" || path.Base(dir) == "obj") && homes[path.Dir(dir)]
		}
		if isSource(f.Path) && (!output || !hasSuffix(f.Path, "AssemblyInfo.cs", "AssemblyAttributes.cs", ".g.cs")) {
			l.Sources = append(l.Sources, f.Path)
		} else if isSource(f.Path) || isSisterSource(f.Path) {
			l.PassedOver = append(l.PassedOver, f.Path)
		}
		if output || strings.EqualFold(path.Base(f.Path), "NuGet.config") {
			continue
		}
		l.Files = append(l.Files, f)
		if isProject(f.Path) {
			l.Projects = append(l.Projects, f.Path)
		}
	}
}

func (l *Layout) chooseEntry(entry string) *api.Refusal {
	if entry != "" {
		return l.useEntry(entry)
	}
	var solutions, apps []string
	for _, f := range l.Files {
		if isSolution(f.Path) {
			solutions = append(solutions, f.Path)
		} else if len(l.Projects) == 0 && isSource(f.Path) && len(directives(f.Content)) > 0 {
			apps = append(apps, f.Path)
		}
	}
	switch {
	case len(solutions) > 0:
		return l.useOnly("solution", workspace.Shallowest(solutions))
	case len(l.Projects) == 1:
		return l.useEntry(l.Projects[0])
	case len(l.Projects) > 1:
		return l.useEveryProject()
	case len(apps) > 0:
		return l.useOnly("file-based app", apps)
	}
	l.supply(DefaultProject, l.defaultProject())
	return nil
}

func (l *Layout) useEntry(entry string) *api.Refusal {
	i := slices.IndexFunc(l.Files, func(f buildgate.File) bool { return f.Path == entry })
	switch {
	case i < 0:
		return api.Refuse(api.ReasonInvalidRequest, "entry", "entry %q is not among the files", entry)
	case isSource(entry):
		l.StandsFor = entry
		l.supply(entry+".csproj", l.fileBasedProject(l.Files[i]))
	case isProject(entry), isSolution(entry):
		l.Entry = entry
	default:
		return api.Refuse(api.ReasonInvalidRequest, "entry", "entry %q is not a .csproj, .sln, .slnx or .cs file", entry)
	}
	return nil
}

func (l *Layout) useOnly(kind string, candidates []string) *api.Refusal {
	if len(candidates) == 1 {
		return l.useEntry(candidates[0])
	}
	return api.Refuse(api.ReasonInvalidRequest, "entry", "there is more than one %s; set entry to one of %q",
		kind, candidates[:min(len(candidates), 20)])
}

func (l *Layout) useEveryProject() *api.Refusal {
	byFolder := map[string][]string{}
	for _, project := range l.Projects {
		byFolder[path.Dir(project)] = append(byFolder[path.Dir(project)], project)
	}
	solution := []byte("<Solution>\n")
	for i, project := range l.Projects {
		if together := byFolder[path.Dir(project)]; len(together) > 1 {
			return l.useOnly("project in a folder", together)
		}
		// Each project gets its own solution folder, since a solution's folder cannot hold two projects of one name.
		solution = fmt.Appendf(solution, "  <Folder Name=\"/%d/\"><Project Path=\"%s\" /></Folder>\n", i, escapeXML(project))
	}
	l.supply(defaultSolution, append(solution, "</Solution>\n"...))
	return nil
}

func (l *Layout) supply(name string, content []byte) {
	l.Entry, l.Supplied = name, name
	l.Files = append(l.Files, buildgate.NewFile(name, content))
	if isProject(name) {
		l.Projects = append(l.Projects, name)
	}
}

// GlobalJSON returns the path of the global.json that governs the entry, if there is one.
func (l *Layout) GlobalJSON() string {
	for _, dir := range folders(path.Dir(l.Entry)) {
		name := path.Join(dir, "global.json")
		if slices.ContainsFunc(l.Files, func(f buildgate.File) bool { return f.Path == name }) {
			return name
		}
	}
	return ""
}
