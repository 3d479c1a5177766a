package dotnet

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// missingProject has the path from MSBuild's word on a project reference (MSB9008), or on a solution's project (MSB3202).
var missingProject = regexp.MustCompile(`(?i)(?:referenced project |project file ")(.+proj)\b`)

// unknownNameCodes are what the compiler says when a reference is missing.
var unknownNameCodes = set("CS0012 CS0103 CS0234 CS0246 CS0400")

// MarkMissingProjects reports whether the compiler's errors can follow from a project reference that leads nowhere, of
// which MSBuild only warns. That warning then becomes an error. Where only the letter case is wrong, it gets a hint.
func (l *Layout) MarkMissingProjects(list []api.Diagnostic) (found bool) {
	lacksNames := slices.ContainsFunc(list, func(d api.Diagnostic) bool { return unknownNameCodes[strings.ToLower(d.Code)] })
	for i, d := range list {
		m := missingProject.FindStringSubmatch(d.Message)
		if d.Code != "MSB9008" && d.Code != "MSB3202" || m == nil {
			continue
		}
		if near := l.projectLike(m[1]); near != "" {
			list[i].Hint = fmt.Sprintf("The project is at %s. Paths are case-sensitive here: write it in that letter case.", near)
		}
		if lacksNames {
			list[i].Severity, found = api.SeverityError, true
		}
	}
	return found
}

// projectLike returns a project whose path ends in this one, but only if letter case is ignored.
func (l *Layout) projectLike(relative string) string {
	tail := strings.TrimPrefix(path.Clean("/"+strings.ReplaceAll(relative, `\`, "/")), "/")
	for _, project := range l.Projects {
		if hasSuffix("/"+project, "/"+tail) && !strings.HasSuffix(project, tail) {
			return project
		}
	}
	return ""
}
