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
	Author    string   `json:"author,omitempty"`
	Test      int      `json:"test,omitempty" doc:"On an error about one test: its place in tests.results, from 1."`
	New       *bool    `json:"new,omitempty" doc:"On a build with a base: the base did not have it."`
}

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
	CodeTestFailed    = "GATE0011" // a test did not pass
)
