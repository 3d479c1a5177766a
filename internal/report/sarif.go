package report

import (
	"net/url"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/version"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type object = map[string]any

// messageBraces doubles braces, which SARIF would otherwise read as placeholders.
var messageBraces = strings.NewReplacer("{", "{{", "}", "}}")

func sarifMessage(text string) object { return object{"text": messageBraces.Replace(text)} }

// SARIF renders builds as a SARIF 2.1.0 log with one run, since code scanning takes no second one from a tool. Paths are
// relative to the base SRCROOT: the repository's top for a build with a Root, and otherwise the submission's root.
func SARIF(builds ...Located) ([]byte, error) {
	driver := object{"name": "buildgate", "version": version.String()}
	run := object{"tool": object{"driver": driver}, "columnKind": "utf16CodeUnits"}
	invocations, all := []object{}, &sarifResults{rules: []object{}, results: []object{}}
	for _, build := range builds {
		invocation := object{"executionSuccessful": isJudged(build.Build)}
		if build.ExitCode != nil {
			invocation["exitCode"] = *build.ExitCode
		}
		if isJudged(build.Build) {
			all.add(build)
		} else {
			invocation["toolExecutionNotifications"] = sarifNotifications(build.Diagnostics)
		}
		described := invocation
		if len(builds) == 1 {
			described = run
		}
		described["properties"], invocations = runProperties(build.Build), append(invocations, invocation)
	}
	run["invocations"] = invocations
	// Where a build judged nothing, an empty list would say that the code is clean.
	if len(all.results) > 0 || !slices.ContainsFunc(builds, func(build Located) bool { return !isJudged(build.Build) }) {
		driver["rules"], run["results"] = all.rules, all.results
	}
	return JSON(object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{run}})
}

func runProperties(build api.Build) object {
	properties := object{"id": build.ID, "status": build.Status, "counts": build.Counts, "complete": build.Complete}
	addText(properties, "cause", string(build.Cause))
	addText(properties, "depth", string(build.Evidence.Depth))
	if build.Evidence.Sources.Unchecked > 0 {
		properties["unchecked_sources"] = build.Evidence.Sources.Unchecked
	}
	addText(properties, "ref", build.Ref)
	if len(build.Labels) > 0 {
		properties["labels"] = build.Labels
	}
	if build.Tests != nil {
		tests := object{"proof": build.Tests.Proof, "counts": build.Tests.Counts}
		if build.Tests.Score != nil {
			tests["score"] = *build.Tests.Score
		}
		properties["tests"] = tests
	}
	if run := build.Run; run != nil {
		properties["run"] = object{"exit_code": run.ExitCode, "cpu_ms": run.CPUMS, "memory_kb": run.MemoryKB, "withheld": run.Withheld}
	}
	return properties
}

// sarifResults holds a run's results, and a rule for each code among them.
type sarifResults struct {
	codes          []string
	rules, results []object
}

func (s *sarifResults) add(build Located) {
	locate := build.placer()
	failures, others := splitFailures(build.Build)
	var list []api.Diagnostic
	for _, f := range failures {
		list = append(list, f.diagnostic)
	}
	for i, d := range append(list, others...) {
		properties := object{"origin": d.Origin}
		if i < len(failures) {
			properties["test"] = sarifTest(failures[i].TestResult)
		}
		addText(properties, "author", d.Author)
		addText(properties, "hint", d.Hint)
		d = locate(d)
		result := object{
			"level": d.Severity, "message": sarifMessage(d.Message), "properties": properties,
			"locations": []object{{"physicalLocation": sarifLocation(d)}},
		}
		if d.Code != "" {
			if !slices.Contains(s.codes, d.Code) {
				s.codes, s.rules = append(s.codes, d.Code), append(s.rules, object{"id": d.Code})
			}
			result["ruleId"], result["ruleIndex"] = d.Code, slices.Index(s.codes, d.Code)
		}
		if d.Related != nil {
			result["relatedLocations"] = sarifRelated(d.Places(), locate)
		}
		if d.New != nil {
			result["baselineState"] = map[bool]string{true: "new", false: "unchanged"}[*d.New]
		}
		s.results = append(s.results, result)
	}
}

// sarifTest gives a call's values as strings of JSON, since many readers would round a long integer.
func sarifTest(r api.TestResult) object {
	test := object{"name": r.Name, "outcome": r.Outcome, "hidden": r.Hidden, "withheld": r.Withheld}
	if r.Given != nil {
		addText(test, "arguments", string(r.Given.Arguments))
		addText(test, "expected", string(r.Given.Expect.Value))
	}
	addText(test, "returned", r.Returned)
	return test
}

func sarifRelated(places []api.Related, locate func(api.Diagnostic) api.Diagnostic) (locations []object) {
	for i, other := range places {
		d := locate(api.Diagnostic{Path: other.Path, Line: other.Line, Column: other.Column, Message: other.Message})
		location := object{"id": i, "message": sarifMessage(d.Message), "physicalLocation": sarifLocation(d)}
		if other.Author != "" {
			location["properties"] = object{"author": other.Author}
		}
		locations = append(locations, location)
	}
	return locations
}

func sarifNotifications(list []api.Diagnostic) []object {
	notifications := []object{}
	for _, d := range list {
		notifications = append(notifications, object{"level": d.Severity, "message": sarifMessage(d.Message), "descriptor": object{"id": d.Code}})
	}
	return notifications
}

func sarifLocation(d api.Diagnostic) object {
	// A #line directive can name anything. Escaped and relative, it cannot be read as a scheme or a host.
	segments := strings.Split(strings.TrimLeft(d.Path, "/"), "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.PathEscape(segment), ":", "%3A")
	}
	region := object{}
	for name, value := range map[string]int{"startLine": d.Line, "startColumn": d.Column, "endLine": d.EndLine, "endColumn": d.EndColumn} {
		if value > 0 {
			region[name] = value
		}
	}
	return object{"artifactLocation": object{"uri": strings.Join(segments, "/"), "uriBaseId": "SRCROOT"}, "region": region}
}

func addText(to object, name, text string) {
	if text != "" {
		to[name] = text
	}
}
