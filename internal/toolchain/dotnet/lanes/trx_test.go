package lanes

import (
	"fmt"
	"testing"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/toolchain"
)

func readReport(text string) toolchain.SuiteReport {
	job := &buildgate.Job{Files: []buildgate.File{{Path: "My Shop/Cart.cs"}, {Path: "Tests.cs"}}}
	return trxReader{root: "/tmp/work", job: job}.read(toolchain.Leavings{Report: []byte(text)})
}

func testRun(results, notes string) string {
	return "\uFEFF" + `<?xml version="1.0" encoding="utf-8"?><TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010">` +
		`<Results>` + results + `</Results><ResultSummary outcome="Failed"><RunInfos>` + notes + `</RunInfos></ResultSummary></TestRun>`
}

func TestANameLosesOnlyItsNamespaceAndClass(t *testing.T) {
	for _, c := range []struct{ name, class, want string }{
		{"Shop.CartTests.Adds", "Shop.CartTests", "Adds"},
		{"Shop.Outer+Inner.Adds(a: 1.5)", "Shop.Outer+Inner", "Adds(a: 1.5)"},
		{"Shop.CartTests.Adds(1.5)", "Shop.CartTests.Adds(1", "Adds(1.5)"},
		{"CartTests.Adds", "Shop.CartTests", "Adds"},
		{"Adds(1.5d)", "Shop.CartTests", "Adds(1.5d)"},
		{"Cart.Add rounds to 0.5", "Shop.CartTests", "Cart.Add rounds to 0.5"},
	} {
		if got := withoutClass(c.name, c.class); got != c.want {
			t.Errorf("%q in %q: got %q", c.name, c.class, got)
		}
	}
}

func TestAFailureIsPlacedAtItsInnermostSubmittedLine(t *testing.T) {
	got := readReport(testRun(`<UnitTestResult testName="A" outcome="Failed" duration="00:01:01.2500000"><Output><ErrorInfo>
<Message>wrong</Message><StackTrace>   at Xunit.Assert.Equal() in /_/src/Assert.cs:line 9
   at Cart.Add(Int32 a) in /tmp/work/My Shop/Cart.cs:line 7
   at T.A() in /tmp/work/Tests.cs:line 3</StackTrace></ErrorInfo></Output></UnitTestResult>`, "")).Results[0]
	const message = "wrong\n   at Cart.Add(Int32 a) in My Shop/Cart.cs:line 7\n   at T.A() in Tests.cs:line 3"
	if got.Path != "My Shop/Cart.cs" || got.Line != 7 || got.Message != message || got.DurationMS != 61250 {
		t.Errorf("got %+v", got)
	}
}

func TestNestedRowsStandForTheirTestUnlessTheyHideItsFailure(t *testing.T) {
	const rows = `<InnerResults><UnitTestResult testName="Row" outcome="Passed" /></InnerResults></UnitTestResult>`
	report := readReport(testRun(`<UnitTestResult testName="A" outcome="Passed">`+rows+`<UnitTestResult testName="B" outcome="Timeout">`+rows, ""))
	got := ""
	for _, r := range report.Results {
		got += fmt.Sprintf("%s %s; ", r.Name, r.Outcome)
	}
	if got != "Row passed; Row passed; B failed; " {
		t.Errorf("got %q", got)
	}
}

func TestOnlyAReportThatRanToItsEndIsWhole(t *testing.T) {
	note := func(text string) string { return `<RunInfo outcome="Error"><Text>` + text + `</Text></RunInfo>` }
	failed := testRun("", note("T.A [FAIL]"))
	for text, want := range map[string]bool{
		failed: true, failed[:len(failed)-5]: false, "": false, "<TestRun />": false,
		testRun("", note("T.A [FAIL]")+note("The active test run was aborted. Reason: Test host process crashed")): false,
	} {
		if got := readReport(text).Whole; got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
