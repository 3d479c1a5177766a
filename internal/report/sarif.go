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

// SARIF renders a build as a SARIF 2.1.0 log with one run. Paths are relative to the base SRCROOT, the submission's root.
func SARIF(build api.Build) ([]byte, error) {
	// A build that judged nothing has no results at all: an empty list would say that the code is clean.
	judged := build.Status == api.StatusPassed || build.Status == api.StatusFailed
	invocation := object{"executionSuccessful": judged}
	if build.ExitCode != nil {
		invocation["exitCode"] = *build.ExitCode
	}
	driver := object{"name": "buildgate", "version": version.String()}
	run := object{
		"tool": object{"driver": driver}, "invocations": []object{invocation}, "columnKind": "utf16CodeUnits",
		"properties": runProperties(build),
	}
	if judged {
		driver["rules"], run["results"] = sarifResults(build)
	} else {
		invocation["toolExecutionNotifications"] = sarifNotifications(build.Diagnostics)
	}
	return JSON(object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{run}})
}

func runProperties(build api.Build) object {
	properties := object{"id": build.ID, "status": build.Status, "counts": build.Counts, "complete": build.Complete}
	addText(properties, "cause", string(build.Cause))
	addText(properties, "ref", build.Ref)
	if len(build.Labels) > 0 {
		properties["labels"] = build.Labels
	}
	if build.Tests != nil {
		properties["tests"] = object{"proof": build.Tests.Proof, "counts": build.Tests.Counts}
	}
	if run := build.Run; run != nil {
		properties["run"] = object{"exit_code": run.ExitCode, "cpu_ms": run.CPUMS, "memory_kb": run.MemoryKB, "withheld": run.Withheld}
	}
	return properties
}

func sarifResults(build api.Build) (rules, results []object) {
	rules, results = []object{}, []object{}
	var codes []string
	failures, others := splitFailures(build)
	var list []api.Diagnostic
	for _, f := range failures {
		list = append(list, f.diagnostic)
	}
	for i, d := range append(list, others...) {
		properties := object{"origin": d.Origin}
		if i < len(failures) {
			f := failures[i]
			properties["test"] = object{"name": f.Name, "outcome": f.Outcome, "hidden": f.Hidden, "withheld": f.Withheld}
		}
		addText(properties, "author", d.Author)
		addText(properties, "hint", d.Hint)
		result := object{"level": d.Severity, "message": object{"text": d.Message}, "properties": properties}
		if d.Code != "" {
			if !slices.Contains(codes, d.Code) {
				codes, rules = append(codes, d.Code), append(rules, object{"id": d.Code})
			}
			result["ruleId"], result["ruleIndex"] = d.Code, slices.Index(codes, d.Code)
		}
		if d.Path != "" {
			result["locations"] = []object{{"physicalLocation": sarifLocation(d)}}
		}
		if d.Related != nil {
			result["relatedLocations"] = sarifRelated(d.Places())
		}
		if d.New != nil {
			result["baselineState"] = map[bool]string{true: "new", false: "unchanged"}[*d.New]
		}
		results = append(results, result)
	}
	return rules, results
}

func sarifRelated(places []api.Related) (locations []object) {
	for i, other := range places {
		location := object{
			"id": i, "message": object{"text": other.Message},
			"physicalLocation": sarifLocation(api.Diagnostic{Path: other.Path, Line: other.Line, Column: other.Column}),
		}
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
		notifications = append(notifications, object{"level": d.Severity, "message": object{"text": d.Message}, "descriptor": object{"id": d.Code}})
	}
	return notifications
}

func sarifLocation(d api.Diagnostic) object {
	// A #line directive can name anything. Escaped and relative, it cannot be read as a scheme or a host.
	segments := strings.Split(strings.TrimLeft(d.Path, "/"), "/")
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(url.PathEscape(segment), ":", "%3A")
	}
	location := object{"artifactLocation": object{"uri": strings.Join(segments, "/"), "uriBaseId": "SRCROOT"}}
	if d.Line > 0 {
		region := object{}
		for name, value := range map[string]int{"startLine": d.Line, "startColumn": d.Column, "endLine": d.EndLine, "endColumn": d.EndColumn} {
			if value > 0 {
				region[name] = value
			}
		}
		location["region"] = region
	}
	return location
}

func addText(to object, name, text string) {
	if text != "" {
		to[name] = text
	}
}
