// Package junit reads the JUnit XML that a project's own test command writes.
package junit

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/text"
)

// element is a suite or a case. Runners nest suites as they like.
type element struct {
	XMLName xml.Name
	Name    string `xml:"name,attr"`
	Time    string `xml:"time,attr"`
	File    string `xml:"file,attr"`
	Line    string `xml:"line,attr"`
	Status  string `xml:"status,attr"`

	Suites   []element `xml:"testsuite"`
	Cases    []element `xml:"testcase"`
	Failures []note    `xml:"failure"`
	Errors   []note    `xml:"error"`
	Skips    []note    `xml:"skipped"`
	Stdout   string    `xml:"system-out"`
	Stderr   string    `xml:"system-err"`
}

type note struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// Read returns a report's tests, with the folder work taken off the paths in them.
func Read(report []byte, work string) ([]api.TestResult, error) {
	decoder := xml.NewDecoder(strings.NewReader(strings.Map(allowed, strings.ReplaceAll(text.String(report), work+"/", ""))))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	var top element
	if err := decoder.Decode(&top); err != nil {
		return nil, err
	}
	if name := top.XMLName.Local; name != "testsuite" && name != "testsuites" {
		return nil, fmt.Errorf("its top element is <%.50s>", name)
	}
	return top.results(), nil
}

// allowed drops the control characters that XML forbids, and that runners pass on from a test's output.
func allowed(r rune) rune {
	if r < ' ' && r != '\n' && r != '\r' && r != '\t' {
		return -1
	}
	return r
}

func (e element) results() (all []api.TestResult) {
	for _, c := range e.Cases {
		all = append(all, c.result())
	}
	if len(e.Failures)+len(e.Errors) > 0 { // the suite itself could not be loaded, or set up
		all = append(all, e.result())
	}
	for _, inner := range e.Suites {
		all = append(all, inner.results()...)
	}
	return all
}

func (e element) result() api.TestResult {
	seconds, _ := strconv.ParseFloat(e.Time, 64) // both are optional
	line, _ := strconv.Atoi(e.Line)
	result := api.TestResult{Name: e.Name, Outcome: api.TestPassed, Stdout: strings.TrimSpace(e.Stdout), Stderr: strings.TrimSpace(e.Stderr)}
	if seconds > 0 && seconds < 1e9 {
		result.DurationMS = int64(seconds * 1000)
	}
	notes := slices.Concat(e.Failures, e.Errors)
	switch {
	case len(notes) > 0 || e.Status == "fail" || e.Status == "failed":
		result.Outcome, result.Path, result.Line = api.TestFailed, e.File, line
	case len(e.Skips) > 0 || slices.Contains([]string{"notrun", "disabled", "skipped"}, e.Status):
		result.Outcome, result.Path, result.Line, notes = api.TestSkipped, e.File, line, e.Skips
	}
	for _, n := range notes {
		if said := strings.TrimSpace(n.Text); strings.Contains(said, n.Message) {
			result.Message += cmp.Or(said, n.Message) + "\n"
		} else {
			result.Message += n.Message + "\n" + said + "\n"
		}
	}
	result.Message = strings.TrimSpace(result.Message)
	return result
}
