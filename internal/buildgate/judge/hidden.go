package judge

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/secrecy"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// This file is the one place that removes what is hidden. A verdict passes through withhold before it exists, so no
// stored build holds a secret, and no route, event, webhook or tool can give one away. Files are read only through
// the job's Source, ShownFiles and ShownBlobs.

// newIndex reads the job's files as the language does.
func newIndex(j *buildgate.Job, language buildgate.Language) *secrecy.Index {
	files := make([]secrecy.File, len(j.Files))
	for i, f := range j.Files {
		files[i] = secrecy.File{Path: f.Path, Content: f.Content, Hidden: f.Hidden, IsSource: language.IsSource(f.Path)}
	}
	return secrecy.NewIndex(language.Language, files)
}

// withhold returns what may be shown of an observation.
func withhold(job *buildgate.Job, seen buildgate.Observation, index func() *secrecy.Index) buildgate.Observation {
	// Whatever runs could have read a hidden file: from the disk, or compiled into the program.
	exposed := job.HasHiddenFiles()
	if exposed {
		seen.Compilation = withholdBuild(job, seen, index)
	}
	if seen.Run != nil {
		seen.Run = withholdRun(*seen.Run, exposed)
	}
	if seen.Tests != nil {
		seen.Tests = withholdTests(*seen.Tests, exposed, job.RunsSuite())
	}
	if seen.Tests != nil && exposed && job.RunsSuite() {
		withholdNames(seen.Tests.Results, job.Tests.Suite.Require, index())
	}
	return seen
}

const withheldReason = "the reason is withheld, since it could show a hidden file"

// usualCode is the form of a compiler's own code. A build's logic can make up any other.
var usualCode = regexp.MustCompile(`^[A-Z]{2,7}[0-9]{3,4}$`)

func withholdBuild(job *buildgate.Job, seen buildgate.Observation, index func() *secrecy.Index) buildgate.Compilation {
	built := seen.Compilation
	built.Diagnostics, built.LastWords = slices.Clone(built.Diagnostics), ""
	if built.Uncallable != "" {
		built.Uncallable = withheldReason
	}
	public := map[string]api.Diagnostic{}
	for _, d := range seen.Public {
		public[diagnostics.Line(d)] = d
	}
	for i, d := range built.Diagnostics {
		same, isPublic := public[diagnostics.Line(d)]
		switch {
		case job.BuildLogic != api.LogicGate:
			built.Diagnostics[i] = withholdDiagnostic(job, d)
		case isPublic:
			built.Diagnostics[i] = same
		case i >= 2*job.MaxDiagnostics: // it is unlikely to be listed, and so not worth the work
			built.Diagnostics[i] = withholdDiagnostic(job, d)
		default:
			built.Diagnostics[i] = index().Diagnostic(d)
			if index().IsFromHidden(d.Code) {
				built.Diagnostics[i].Code = job.Toolchain
			}
		}
	}
	if job.BuildLogic == api.LogicGate {
		built.Output, built.Truncated = diagnostics.Print(built.Diagnostics, job.MaxOutput, diagnostics.Line)
		return built
	}
	built.Output, built.Truncated, built.NoProgram = "", false, withheldReason
	if built.Unconfirmed != "" {
		built.Unconfirmed = withheldReason
	}
	built.SwitchedOff = without(built.SwitchedOff, without(built.SwitchedOff, built.Sources))
	return built
}

// withholdDiagnostic keeps only the place and the code. The submission's own logic can make up all else.
func withholdDiagnostic(job *buildgate.Job, d api.Diagnostic) api.Diagnostic {
	shown := api.Diagnostic{Severity: d.Severity, Origin: d.Origin, Code: job.Toolchain, Message: secrecy.Withheld}
	if usualCode.MatchString(d.Code) {
		shown.Code = d.Code
	}
	if _, submitted := job.File(d.Path); submitted {
		shown.Path, shown.Line, shown.Column, shown.EndLine, shown.EndColumn = d.Path, d.Line, d.Column, d.EndLine, d.EndColumn
	}
	return shown
}

// PublicJob returns the job without its hidden files, if a build of that could spare an error in a visible file from
// being masked: what a tool says with no hidden file at hand can hold nothing of one. Otherwise it returns nil.
func PublicJob(job *buildgate.Job, seen buildgate.Observation) *buildgate.Job {
	if !job.HasHiddenFiles() || job.BuildLogic != api.LogicGate || seen.Exit == nil || seen.Crashed || !diagnostics.HasError(seen.Diagnostics) {
		return nil
	}
	index := newIndex(job, seen.Language)
	isMasked := func(d api.Diagnostic) bool {
		_, visible := job.Source(d.Path)
		return visible && !reflect.DeepEqual(index.Diagnostic(d), d)
	}
	if !slices.ContainsFunc(seen.Diagnostics, isMasked) {
		return nil
	}
	public := *job
	public.Files = nil
	for _, f := range job.Files {
		if !f.Hidden {
			public.Files = append(public.Files, f)
		} else if seen.Language.NeedsEveryFile && seen.Language.IsSource(f.Path) {
			public.Files = append(public.Files, buildgate.NewFile(f.Path, nil))
		}
	}
	return &public
}

func withholdRun(run buildgate.RunObservation, exposed bool) *buildgate.RunObservation {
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
func withholdTests(tests buildgate.TestsObservation, exposed, isSuite bool) *buildgate.TestsObservation {
	tests.Results = slices.Clone(tests.Results)
	for i, r := range tests.Results {
		if !exposed && !r.Hidden {
			continue
		}
		tests.Results[i] = api.TestResult{
			Name: r.Name, Outcome: r.Outcome, ExitCode: r.ExitCode, Hidden: r.Hidden, Withheld: true, Declared: r.Declared, MayFail: r.MayFail,
			CPUMS: r.CPUMS, MemoryKB: r.MemoryKB, DurationMS: r.DurationMS,
		}
		if isSuite { // a case's place comes from what it printed
			tests.Results[i].Path, tests.Results[i].Line = r.Path, r.Line
			tests.Results[i].SetFrames(filesOf(r.Frames()))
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

// filesOf keeps of a trace only which files it has, for their authors to be told. Code could spell a secret with the rest.
func filesOf(frames []api.Related) (files []api.Related) {
	for _, frame := range frames {
		files = append(files, api.Related{Path: frame.Path})
	}
	slices.SortFunc(files, func(a, b api.Related) int { return cmp.Compare(a.Path, b.Path) })
	return slices.Compact(files)
}

func withholdNames(results []api.TestResult, required []string, index *secrecy.Index) {
	names := make([]string, len(results))
	for i, r := range results {
		names[i] = r.Name
	}
	for i, name := range index.TestNames(names, required) {
		results[i].Name = name
	}
}
