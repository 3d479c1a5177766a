package languages

import (
	"cmp"
	"encoding/binary"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/gatetest/executortest"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

var all = flag.Bool("all", false, "try many mutations, in place of a few")

func TestMain(m *testing.M) {
	// A new container for each program would take most of the time. The conformance test runs them that way.
	if err := os.Setenv("GATE_SANDBOX_REUSE", "tenant"); err != nil {
		panic(err)
	}
	executortest.Main(m)
}

// patienceMS allows for a busy machine.
const patienceMS = 300_000

type files = executortest.Files

// example is a submission, with the summary of its verdict.
type example struct {
	files   files
	hidden  []string
	options api.Options
	run     *api.Run
	suite   *api.Suite
	want    string
	// says is part of a message, a hint or a related place. withholds is part of nothing in the verdict.
	says, withholds string
	// prints, if it is not empty, has the program run, and is what that writes to standard output.
	prints string
	// outcomes is the suite's, as "name=outcome" in order.
	outcomes string
}

var (
	strict = api.Options{WarningsAsErrors: new(true)}
	run    = &api.Run{}
	suite  = &api.Suite{}

	inLittleMemory = &api.Run{Launch: api.Launch{MemoryMB: 128}}
)

func (e example) submission() api.Submission {
	submission := e.files.Submission()
	submission.Options = e.options
	if e.prints != "" || e.run != nil {
		submission.Run = &api.Run{Launch: cmp.Or(e.run, run).Launch, TimeoutMS: patienceMS}
	}
	if e.suite != nil {
		submission.Tests = &api.Tests{Suite: e.suite, TimeoutMS: patienceMS}
	}
	for i, f := range submission.Files {
		submission.Files[i].Hidden = slices.Contains(e.hidden, f.Path)
	}
	return submission
}

func check(t *testing.T, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			result := executortest.Shared(t).Expect(e.submission(), e.want)
			said := executortest.Said(result)
			for _, d := range result.Diagnostics {
				said += fmt.Sprintln(d.Places())
			}
			if !strings.Contains(said, e.says) || strings.Contains(said, "/tmp/") {
				t.Errorf("want %q, and no path of the sandbox, in:\n%s", e.says, said)
			}
			if whole := asJSON(t, result); e.withholds != "" && strings.Contains(whole, e.withholds) {
				t.Errorf("%q is in %s", e.withholds, whole)
			}
			if e.prints != "" && result.Run.Stdout != e.prints {
				t.Errorf("the program printed %q", result.Run.Stdout)
			}
			if got := outcomesOf(result); e.outcomes != "" && got != e.outcomes {
				t.Errorf("the outcomes are %q", got)
			}
		})
	}
}

func outcomesOf(result api.Result) string {
	var outcomes []string
	if result.Tests != nil {
		for _, r := range result.Tests.Results {
			outcomes = append(outcomes, r.Name+"="+string(r.Outcome))
		}
	}
	return strings.Join(outcomes, " ")
}

func admit(submission api.Submission, base *buildgate.Job) (*buildgate.Job, *api.Refusal) {
	if base != nil {
		submission.Base = "b_base"
	}
	grant := buildgate.Grant{Tenant: buildgate.DefaultTenant, Scopes: buildgate.AllScopes()}
	return registry.Admission(buildgate.DefaultPolicy()).Admit(submission, grant, admission.Base{Job: base})
}

// checkPinned holds rounds of one file each against a base with a hidden suite.
func checkPinned(t *testing.T, base example, refused, admitted files) {
	job, refusal := admit(base.submission(), nil)
	if refusal != nil {
		t.Fatal(refusal)
	}
	for path, content := range refused {
		if _, refusal := admit(files{path: content}.Submission(), job); refusal == nil || refusal.Reason != api.ReasonProtectedBoundary {
			t.Errorf("a round with %s got %v", path, refusal)
		}
	}
	for path, content := range admitted {
		if _, refusal := admit(files{path: content}.Submission(), job); refusal != nil {
			t.Errorf("a round with %s got %v", path, refusal)
		}
	}
}

// windows gives text a byte order mark and CRLF.
func windows(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }

// inUTF16 encodes text as PowerShell's > does.
func inUTF16(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		encoded = binary.LittleEndian.AppendUint16(encoded, unit)
	}
	return string(encoded)
}
