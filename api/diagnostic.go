package api

// Diagnostic is one error or warning. Positions are 1-based, and columns count UTF-16 units.
type Diagnostic struct {
	Severity  Severity `json:"severity" enum:"error,warning"`
	Code      string   `json:"code,omitempty"`
	Origin    Origin   `json:"origin" enum:"compiler,build,gate"`
	Message   string   `json:"message"`
	Hint      string   `json:"hint,omitempty" doc:"Advice on how to mend it."`
	Path      string   `json:"path,omitempty" doc:"The submitted path, or what a #line directive maps it to."`
	Line      int      `json:"line,omitempty"`
	Column    int      `json:"column,omitempty" doc:"1-based, in UTF-16 units."`
	EndLine   int      `json:"end_line,omitempty"`
	EndColumn int      `json:"end_column,omitempty" doc:"The first column after the span."`
	Generated bool     `json:"generated,omitempty" doc:"The build made the file at path."`
	Author    string   `json:"author,omitempty" doc:"Who can mend it: its file's author or, if that file is protected, a related one's."`
	Test      int      `json:"test,omitempty" doc:"On an error about one test: its place in tests.results, from 1."`
	TestName  string   `json:"test_name,omitempty" doc:"That test's name."`
	New       *bool    `json:"new,omitempty" doc:"On a build with a base: the base did not have it, nor carry it as unchecked."`
	// MissingPackage lets a caller count which packages its samples lack.
	MissingPackage string `json:"missing_package,omitempty" doc:"On an error about a package that the gate lacks: its name."`
	// Related is a pointer so that Diagnostic stays comparable. [Diagnostic.Places] reads it.
	Related *[]Related `json:"related,omitempty" doc:"Other places that it is about, the nearest first."`
}

// Related is another place that a diagnostic is about, such as the first of two declarations, or a frame of a crash.
type Related struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Column  int    `json:"column,omitempty" doc:"Absent on a crash's frame."`
	Author  string `json:"author,omitempty"`
	Message string `json:"message"`
	Cause   bool   `json:"cause,omitempty" doc:"A change here, in this round or an earlier one, brought the error about. The author is who made it."`
}

// Places returns the related places, if there are any.
func (d Diagnostic) Places() []Related {
	if d.Related == nil {
		return nil
	}
	return *d.Related
}

// SetPlaces gives the diagnostic these related places, or none.
func (d *Diagnostic) SetPlaces(places []Related) {
	d.Related = nil
	if len(places) > 0 {
		d.Related = &places
	}
}

// Frames returns the places of a test's trace, if it has any.
func (r TestResult) Frames() []Related {
	if r.Trace == nil {
		return nil
	}
	return *r.Trace
}

// SetFrames gives the test a trace with these places, or none.
func (r *TestResult) SetFrames(frames []Related) {
	r.Trace = nil
	if len(frames) > 0 {
		r.Trace = &frames
	}
}

// Unchecked is a diagnostic of an earlier round that no round since has got far enough to check.
type Unchecked struct {
	Diagnostic
	Needs Stage `json:"needs" enum:"none,syntax,declarations,bodies,build,run,tests" doc:"The stage that a round must get through to check it."`
}

// Stage is how far the checking of a file got.
type Stage string

// The stages, in order. A compiler may stop after any of the first three. StageRun and StageTests each follow StageBuild.
const (
	StageNone         Stage = "none"
	StageSyntax       Stage = "syntax"
	StageDeclarations Stage = "declarations"
	StageBodies       Stage = "bodies"
	StageBuild        Stage = "build"
	StageRun          Stage = "run"
	StageTests        Stage = "tests"
)

// Severity tells errors from warnings.
type Severity string

// Notes and suppressed warnings are never listed.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
)

// Origin says who reported a diagnostic.
type Origin string

// OriginCompiler covers analyzers and generators; OriginBuild covers the build tool, its package manager and a project's own tasks.
const (
	OriginCompiler Origin = "compiler"
	OriginBuild    Origin = "build"
	OriginGate     Origin = "gate"
)

// The codes of the gate's own diagnostics.
const (
	CodeNotCompiled   = "GATE0001" // a source file was not compiled as submitted
	CodeTimeout       = "GATE0002" // the time limit ran out
	CodeUnexplained   = "GATE0003" // a nonzero exit with no error, or a compiler crash
	CodeResourceLimit = "GATE0004" // the memory, process or disk limit was hit
	CodeSandboxLost   = "GATE0005" // the sandbox could not be started, or was lost
	CodeNotIsolated   = "GATE0006" // isolation could not be verified, so nothing was run
	CodeNoWorker      = "GATE0007" // every attempt ended with its worker, or no worker took the build
	CodeRunFailed     = "GATE0008" // the program exited nonzero
	CodeSwitchedOff   = "GATE0009" // a warning: #if switches off all the code in a file
	CodePassedOver    = "GATE0010" // a warning: a file looks like source, and was not checked
	CodeTestFailed    = "GATE0011" // a test did not pass
	CodeIdleGlob      = "GATE0012" // a warning: a glob in protect or owners matches no file
	CodeNoCode        = "GATE0013" // a warning: a source file has no code in it
	CodeSourceDown    = "GATE0014" // a package could not be fetched from the operator's upstream source
	CodeBadChecker    = "GATE0015" // a checker or a script does not compile
	CodeIdleRound     = "GATE0016" // a warning: a round changes nothing that is built
	CodeNoFunction    = "GATE0017" // the function that the tests call is missing, or cannot be called with plain data
	CodeOtherVersion  = "GATE0018" // a warning: a package is the image's, in another version than the manifest asks for
)
