package report_test

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/report"
)

func validate(t *testing.T, log []byte) error {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("testdata/sarif-schema-2.1.0.json")
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(log))
	if err != nil {
		t.Fatal(err)
	}
	return schema.Validate(document)
}

func sarifOf(t *testing.T, build api.Build) []byte {
	t.Helper()
	log, err := report.SARIF(report.Located{Build: build})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func TestSARIFOfEveryKindOfBuildFitsTheSchema(t *testing.T) {
	marked := errorAt("CS0029", "src/A b#%é.cs", 1, 2, 3)
	marked.New, marked.Author, marked.Hint = new(true), "ann-agent", "Try this."
	build := failed(marked, marked, errorAt("", "", 0, 0, 0), errorAt("MSB4025", "A.csproj", 3, 0, 0), errorAt("CS1", `C:\far\B.cs`, 0, 0, 0))
	build.ExitCode, build.Labels = new(1), map[string]string{"tags": "one"}
	for _, status := range []api.Status{api.StatusFailed, api.StatusPassed, api.StatusError, api.StatusCancelled, api.StatusQueued} {
		for _, build := range []api.Build{build, failed()} {
			build.Status = status
			if err := validate(t, sarifOf(t, build)); err != nil {
				t.Errorf("%s: %v", status, err)
			}
		}
	}
	build.Diagnostics[0].Severity = "fatal"
	if validate(t, sarifOf(t, build)) == nil {
		t.Error("the schema took a level that SARIF does not have")
	}
}

func TestSARIFKeepsThePlaceAndEscapesThePath(t *testing.T) {
	var got bytes.Buffer
	if err := json.Compact(&got, sarifOf(t, failed(errorAt("CS0029", "c:d/A b#.cs", 4, 5, 9)))); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{`"uri":"c%3Ad/A%20b%23.cs"`, `"region":{"endColumn":9,"endLine":4,"startColumn":5,"startLine":4}`, `"ruleId":"CS0029"`, `"columnKind":"utf16CodeUnits"`} {
		if !strings.Contains(got.String(), want) {
			t.Errorf("want %s in %s", want, &got)
		}
	}
}

func TestSARIFOfAGateFaultDoesNotReadAsCleanCode(t *testing.T) {
	build := failed(errorAt(api.CodeSandboxLost, "", 0, 0, 0))
	build.Status = api.StatusError
	if got := string(sarifOf(t, build)); strings.Contains(got, `"results"`) || !strings.Contains(got, `"executionSuccessful": false`) || !strings.Contains(got, api.CodeSandboxLost) {
		t.Error(got)
	}
}
