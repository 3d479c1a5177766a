package report_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/report"
)

func inRepository(list ...api.Diagnostic) report.Located {
	return report.Located{Build: failed(list...), Root: "src/a,b", Files: []string{"A.cs", "App/App.csproj", "README.md"}}
}

func saying(message string, d api.Diagnostic) api.Diagnostic {
	d.Message = message
	return d
}

func TestSARIFSuitsCodeScanning(t *testing.T) {
	log, err := report.SARIF(
		inRepository(saying("} expected, not {0}", errorAt("CS1513", "A.cs", 4, 5, 9)), saying("too slow", errorAt(api.CodeTimeout, "", 0, 0, 0))),
		inRepository(saying("made", errorAt("CS1", "obj/G.g.cs", 7, 1, 2))))
	if err != nil || validate(t, log) != nil {
		t.Fatal(err, validate(t, log))
	}
	var got struct {
		Runs []struct {
			Results []struct {
				Message   struct{ Text string }
				Locations []struct {
					PhysicalLocation struct {
						ArtifactLocation struct{ URI string }
						Region           struct{ StartLine int }
					}
				}
			}
		}
	}
	if err := json.Unmarshal(log, &got); err != nil || len(got.Runs) != 1 {
		t.Fatalf("%v: %s", err, log)
	}
	var results []string
	for _, r := range got.Runs[0].Results {
		results = append(results, fmt.Sprint(r.Locations, " ", r.Message.Text))
	}
	want := []string{
		"[{{{src/a%2Cb/A.cs} {4}}}] }} expected, not {{0}}",
		"[{{{src/a%2Cb/App/App.csproj} {1}}}] too slow",
		"[{{{src/a%2Cb/App/App.csproj} {1}}}] obj/G.g.cs:7:1: made",
	}
	if !slices.Equal(results, want) {
		t.Errorf("%q", results)
	}
}

func TestSARIFOfNoBuildIsValidAndEmpty(t *testing.T) {
	if log, err := report.SARIF(); err != nil || validate(t, log) != nil || !strings.Contains(string(log), `"results": []`) {
		t.Errorf("%v: %s", err, log)
	}
}

func TestNoMessageCanStartAWorkflowCommand(t *testing.T) {
	d := saying("100%\r\n::stop-commands::x\r", errorAt("CS1029", "A.cs", 4, 5, 9))
	d.Hint = "Mend it."
	lines := strings.Split(report.GitHub(inRepository(d)), "\n")
	const want = `::error title=buildgate CS1029,file=src/a%2Cb/A.cs,line=4,col=5,endColumn=8::src/a,b/A.cs:4:5: 100%25%0A::stop-commands::x%0Ahint: Mend it.`
	if len(lines) != 3 || lines[0] != want || !strings.HasPrefix(lines[1], "FAILED") {
		t.Errorf("%q", lines)
	}
}

func TestTheGatesFaultAnnotatesNoFile(t *testing.T) {
	build := inRepository(errorAt(api.CodeSandboxLost, "", 0, 0, 0))
	build.Status = api.StatusError
	if got := report.GitHub(build); !strings.HasPrefix(got, "::error title=buildgate GATE0005::") {
		t.Error(got)
	}
}
