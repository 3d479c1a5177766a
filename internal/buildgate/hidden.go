package buildgate

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/api"
)

// This file is the one place that removes what is hidden. A verdict passes through withhold before it exists, so no
// stored build holds a secret, and no route, event, webhook or tool can give one away. Files are read only through
// Source, ShownFiles and ShownBlobs.

// HasHiddenFiles reports whether any of the job's files is hidden.
func (j *Job) HasHiddenFiles() bool {
	return slices.ContainsFunc(j.Files, func(f File) bool { return f.Hidden })
}

// Source returns the content of the file at path, and reports whether there is one that may be shown.
func (j *Job) Source(path string) ([]byte, bool) {
	f, ok := j.File(path)
	if !ok || f.Hidden {
		return nil, false
	}
	return f.Content, true
}

// ShownSource is Source for a report, which tells a hidden file from a missing one: it is there, with nil bytes.
func (j *Job) ShownSource(path string) ([]byte, bool) {
	content, shown := j.Source(path)
	if shown && content == nil {
		content = []byte{}
	}
	_, submitted := j.File(path)
	return content, submitted
}

// ShownFiles returns the job's files for an answer. A hidden one has no content.
func (j *Job) ShownFiles() []api.File {
	files := make([]api.File, len(j.Files))
	for i, f := range j.Files {
		files[i] = api.File{Path: f.Path, Author: f.Author, Hidden: true}
		if !f.Hidden {
			files[i] = api.NewFile(f.Path, f.Content, f.Author)
		}
	}
	return files
}

// ShownBlobs returns the job's own files that are not hidden, for their contents to be loaded.
func (j *Job) ShownBlobs() []*File {
	return slices.DeleteFunc(j.Blobs()[:len(j.Files)], func(f *File) bool { return f.Hidden })
}

// Unvetted returns text from a sandbox that is to be shown or logged before there is a verdict. Beside a hidden file,
// it returns nothing.
func (j *Job) Unvetted(text string) string {
	if j.HasHiddenFiles() {
		return ""
	}
	return text
}

// withholdFinding keeps a refusal from quoting a hidden file.
func (j *Job) withholdFinding(found Finding) Finding {
	if f, _ := j.File(found.Path); f.Hidden {
		found.Why = "is hidden, and is not purely declarative"
	}
	return found
}

// withhold returns what may be shown of an observation.
func withhold(job *Job, seen Observation) Observation {
	// Whatever runs could have read a hidden file: from the disk, or compiled into the program.
	exposed := job.HasHiddenFiles()
	readInBuild := exposed && (seen.ReadsFiles || job.BuildLogic != api.LogicGate)
	if readInBuild {
		seen.Compilation = withholdBuild(job, seen.Compilation)
	}
	if exposed {
		seen.Diagnostics = withholdPlaces(job, seen.Diagnostics)
	}
	if seen.Run != nil {
		seen.Run = withholdRun(*seen.Run, exposed)
	}
	if seen.Tests != nil {
		seen.Tests = withholdTests(*seen.Tests, exposed, job.RunsSuite())
		isHiddenData := func(f File) bool { return f.Hidden && !slices.Contains(seen.Sources, f.Path) }
		if job.RunsSuite() && (readInBuild || slices.ContainsFunc(job.Files, isHiddenData)) {
			withholdNames(seen.Tests.Results, job.Tests.Suite.Require)
		}
	}
	return seen
}

const (
	withheldMessage = "The message is withheld, since the build could have read a hidden file."
	withheldReason  = "the reason is withheld, since it could show a hidden file"
)

// usualCode is the form of a compiler's own code. A build's logic can make up any other.
var usualCode = regexp.MustCompile(`^[A-Z]{2,7}[0-9]{3,4}$`)

func withholdBuild(job *Job, built Compilation) Compilation {
	built.Output, built.Truncated, built.LastWords = "", false, ""
	if built.Unconfirmed != "" {
		built.Unconfirmed = withheldReason
	}
	built.SwitchedOff = without(built.SwitchedOff, without(built.SwitchedOff, built.Sources))
	built.Diagnostics = slices.Clone(built.Diagnostics)
	for i, d := range built.Diagnostics {
		shown := api.Diagnostic{Severity: d.Severity, Origin: d.Origin, Code: job.Toolchain, Message: withheldMessage}
		if usualCode.MatchString(d.Code) {
			shown.Code = d.Code
		}
		if _, submitted := job.File(d.Path); submitted {
			shown.Path, shown.Line, shown.Column, shown.EndLine, shown.EndColumn = d.Path, d.Line, d.Column, d.EndLine, d.EndColumn
		}
		built.Diagnostics[i] = shown
	}
	built.NoProgram = withheldReason
	return built
}

// withholdPlaces drops the related places in hidden files, since their messages quote declarations.
func withholdPlaces(job *Job, list []api.Diagnostic) []api.Diagnostic {
	list = slices.Clone(list)
	for i, d := range list {
		list[i].SetPlaces(slices.DeleteFunc(slices.Clone(d.Places()), func(place api.Related) bool {
			_, shown := job.Source(place.Path)
			return !shown
		}))
	}
	return list
}

func withholdRun(run RunObservation, exposed bool) *RunObservation {
	if exposed && run.Result != nil {
		ran := run.Result
		run.Crash = nil
		run.Result = &api.RunResult{
			ExitCode: ran.ExitCode, DurationMS: ran.DurationMS, CPUMS: ran.CPUMS, MemoryKB: ran.MemoryKB, Withheld: true,
		}
	}
	return &run
}

// withholdTests copies what stays, so that a field which is added later is withheld until it is named here.
func withholdTests(tests TestsObservation, exposed, isSuite bool) *TestsObservation {
	tests.Results = slices.Clone(tests.Results)
	for i, r := range tests.Results {
		if !exposed && !r.Hidden {
			continue
		}
		tests.Results[i] = api.TestResult{
			Name: r.Name, Outcome: r.Outcome, ExitCode: r.ExitCode, Hidden: r.Hidden, Withheld: true, Declared: r.Declared,
			CPUMS: r.CPUMS, MemoryKB: r.MemoryKB, DurationMS: r.DurationMS,
		}
		if isSuite { // a case's place comes from what it printed
			tests.Results[i].Path, tests.Results[i].Line = r.Path, r.Line
		}
		if !r.Hidden {
			tests.Results[i].Given = r.Given
		}
	}
	tests.Runners = slices.Clone(tests.Runners)
	for i := range tests.Runners {
		if exposed {
			tests.Runners[i].LastWords = ""
		}
	}
	return &tests
}

// functionName is the start of a test's name. The rest, a subtest's name or a row's arguments, is made as the code runs.
var functionName = regexp.MustCompile(`^[\pL\pN_]*`)

// withholdNames puts a number for the part of each name that could quote a file. The caller knows the required names.
func withholdNames(results []api.TestResult, required []string) {
	for i, r := range results {
		if !slices.Contains(required, r.Name) {
			results[i].Name = NumberedName(r.Name, i+1)
		}
	}
}

// NumberedName puts the number for the part of a test's name that was made as the code ran, if there is one.
func NumberedName(name string, number int) string {
	if function := functionName.FindString(name); function != name {
		return fmt.Sprintf("%s #%d", function, number)
	}
	return name
}
