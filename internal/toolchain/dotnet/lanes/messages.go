package lanes

import (
	"bytes"
	"encoding/json"
	"errors"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// The tool's side of these is images/dotnet-build/tool/Shared/Messages.cs, which says what each field means.

type toolRequest struct {
	Op          string `json:"op"`
	Rounds      int    `json:"rounds,omitempty"`
	MaxFindings int    `json:"max_findings,omitempty"`
	WantProgram bool   `json:"want_program,omitempty"`
	WantTests   bool   `json:"want_tests,omitempty"`

	MaxWorkingSet int64 `json:"max_working_set,omitempty"`

	Root             string `json:"root,omitempty"`
	Submitted        string `json:"submitted,omitempty"`
	Entry            string `json:"entry,omitempty"`
	Program          string `json:"program,omitempty"`
	WarningsAsErrors bool   `json:"warnings_as_errors,omitempty"`
	AsProgram        bool   `json:"as_program,omitempty"`
	AsLibrary        bool   `json:"as_library,omitempty"`
	SkipCompiler     bool   `json:"skip_compiler,omitempty"`
	Framework        string `json:"framework,omitempty"`
	Restored         string `json:"restored,omitempty"`
	CheckSDK         bool   `json:"check_sdk,omitempty"`
	SeveralProjects  bool   `json:"several_projects,omitempty"`

	PlanKey        string      `json:"plan_key,omitempty"`
	ProgramPlanKey string      `json:"program_plan_key,omitempty"`
	Afresh         bool        `json:"afresh,omitempty"`
	PlanSize       int         `json:"plan_size,omitempty"`
	Files          []fileEntry `json:"files,omitempty"`
	Guarded        []string    `json:"guarded,omitempty"`
	Hidden         []string    `json:"hidden,omitempty"`
	AllErrors      bool        `json:"all_errors,omitempty"`

	Errors   []finding `json:"errors,omitempty"`
	Projects []string  `json:"projects,omitempty"`
}

func (r toolRequest) encode() json.RawMessage {
	encoded, _ := json.Marshal(r) // strings and numbers cannot fail
	return encoded
}

type fileEntry struct {
	Path   string `json:"path"`
	Size   int    `json:"size"`
	Digest string `json:"digest,omitempty"`
	Known  bool   `json:"known,omitempty"`
}

// answer is untrusted. From MSBuild's sandbox, the submission's own logic may have written it.
type answer struct {
	ExitCode        int           `json:"exit_code"`
	Findings        list[finding] `json:"findings"`
	OmittedErrors   uint32        `json:"omitted_errors"`
	OmittedWarnings uint32        `json:"omitted_warnings"`
	Crash           *string       `json:"crash"`
	Fault           string        `json:"fault"`
	OutOfMemory     bool          `json:"out_of_memory"`
	SDKMissing      bool          `json:"sdk_missing"`
	PackageCode     bool          `json:"package_code"`

	Unsure        string        `json:"unsure"`
	LacksContents bool          `json:"lacks_contents"`
	InPart        bool          `json:"in_part"`
	TopLevel      bool          `json:"top_level"`
	Complete      bool          `json:"complete"`
	Compiled      list[string]  `json:"compiled"`
	SwitchedOff   list[string]  `json:"switched_off"`
	Displaced     list[finding] `json:"displaced"`
	Reached       list[reach]   `json:"reached"`
	Tips          list[tip]     `json:"tips"`

	Program        string                `json:"program"`
	ProgramFolder  string                `json:"program_folder"`
	ProgramFiles   list[guest.FileEntry] `json:"program_files"`
	TestProjects   list[testProject]     `json:"test_projects"`
	NoProgram      string                `json:"no_program"`
	MissingRuntime string                `json:"missing_runtime"`

	WorkingSet int64 `json:"working_set"`

	body []byte
}

// isSound reports that neither the compiler nor the gate's tool around it threw.
func (a *answer) isSound() bool { return a.Crash == nil && a.Fault == "" }

type reach struct {
	Stage   api.Stage    `json:"stage"`
	Sources list[string] `json:"sources"`
}

type tip struct {
	Hint    string            `json:"hint"`
	Related list[api.Related] `json:"related"`
}

type testProject struct {
	Folder    string         `json:"folder"`
	Framework string         `json:"framework"`
	Assembly  string         `json:"assembly"`
	Sources   list[string]   `json:"sources"`
	Files     list[testFile] `json:"files"`
}

type testFile struct {
	Path    string `json:"path"`
	Content uint32 `json:"content"`
}

type finding struct {
	Error     bool   `json:"error"`
	Compiler  bool   `json:"compiler"`
	Generated bool   `json:"generated"`
	Code      string `json:"code"`
	Message   string `json:"message"`
	Path      string `json:"path"`
	Line      int32  `json:"line"`
	Column    int32  `json:"column"`
	EndLine   int32  `json:"end_line"`
	EndColumn int32  `json:"end_column"`
	// Related is only for a displaced entry point.
	Related list[api.Related] `json:"related,omitempty"`
}

// decodeAnswer returns nil if the tool gave no answer, or one that cannot be read.
func decodeAnswer(reply guest.Reply, body []byte) *answer {
	var got *answer
	if json.Unmarshal(reply.Message, &got) != nil || got == nil {
		return nil
	}
	got.body = body
	return got
}

// maxList bounds a list in an answer, since a few megabytes of "{}," would take hundreds of megabytes once decoded.
const maxList = 200_000

// list is a JSON list of bounded length.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(data []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if token, err := decoder.Token(); err != nil || token != json.Delim('[') {
		return errors.New("not a list")
	}
	for decoder.More() {
		var item T
		if err := decoder.Decode(&item); err != nil {
			return err
		}
		*l = append(*l, item)
		if len(*l) > maxList {
			return errors.New("the list is too long")
		}
	}
	return nil
}
