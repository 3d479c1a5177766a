package junit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/run/junit"
)

func TestAReportIsReadAsRunnersWriteIt(t *testing.T) {
	for report, want := range map[string]string{
		`<testsuite><testcase name="a"/><testcase name="b"><skipped message="later"/></testcase></testsuite>`:                           "a=passed b=skipped:later",
		`<testsuites><testsuite><testsuite><testcase name="a"><error>at /w/a.x</error></testcase></testsuite></testsuite></testsuites>`: "a=failed:at a.x",
		`<testsuites><testcase name="a"><failure message="no">no, really</failure></testcase></testsuites>`:                             "a=failed:no, really",
		`<testsuite name="s"><error message="cannot load"/></testsuite>`:                                                                "s=failed:cannot load",
		`<testsuite><testcase name="a" status="notrun"/><testcase name="b" status="fail"/></testsuite>`:                                 "a=skipped b=failed",
		"\uFEFF<?xml version='1.0' encoding='ISO-8859-1'?>\r\n<testsuite><testcase name='a\x1b'/></testsuite>":                          "a=passed",
		`<testsuite><testcase name="a"/>`: "error",
		`<coverage/>`:                     "error",
		"":                                "error",
	} {
		results, err := junit.Read([]byte(report), "/w")
		var got []string
		for _, r := range results {
			got = append(got, strings.TrimSuffix(fmt.Sprintf("%s=%s:%s", r.Name, r.Outcome, r.Message), ":"))
		}
		if err != nil {
			got = []string{"error"}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v", report, got, err)
		}
	}
}
