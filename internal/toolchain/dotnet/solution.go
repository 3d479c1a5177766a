package dotnet

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
)

var slnProject = regexp.MustCompile(`^Project\("\{([0-9A-Fa-f-]+)\}"\)\s*=\s*"[^"]*"\s*,\s*"([^"]*)"\s*,\s*"[^"]*"$`)

// The project types of a classic solution: C#, C# with an SDK, and a folder.
var slnProjectTypes = set("FAE04EC0-301F-11D3-BF4B-00C04F79EFBC 9A19103F-16F7-4668-BE54-9A1E7A4F7556")

const slnFolderType = "2150E333-8FDC-42A3-9474-1A3956D46DE8"

// checkSolution says why a solution does more than list the submission's C# projects.
func (l *Layout) checkSolution(f buildgate.File) error {
	solution := text.String(f.Content)
	if strings.ContainsRune(solution, 0) { // MSBuild could find projects in it that are not seen here
		return errors.New("is not UTF-8 or UTF-16 text")
	}
	if expands.MatchString(solution) {
		return errors.New("holds an MSBuild expression")
	}
	// A solution can order projects that do not refer to each other. That decides which are still built after one has
	// failed, and the fast lane does not reproduce it.
	l.irregular = l.irregular || strings.Contains(solution, "ProjectDependencies") || strings.Contains(solution, "BuildDependency")
	if hasSuffix(f.Path, ".slnx") {
		root, err := parseXML(f.Content)
		if err != nil {
			return err
		}
		return l.checkSlnx(f.Path, root)
	}
	for _, line := range splitLines(f.Content) {
		line = strings.TrimSpace(line)
		if !strings.HasPrefix(line, "Project") || strings.HasPrefix(line, "ProjectSection") {
			continue
		}
		m := slnProject.FindStringSubmatch(line)
		if m != nil && strings.EqualFold(m[1], slnFolderType) {
			continue
		}
		if m == nil || !slnProjectTypes[strings.ToLower(m[1])] {
			return errors.New("lists something other than a C# project")
		}
		if err := l.checkListed(f.Path, m[2]); err != nil {
			return err
		}
	}
	return nil
}

func (l *Layout) checkSlnx(file string, e *element) error {
	switch e.name {
	case "Project":
		if err := l.checkListed(file, e.take("Path")); err != nil {
			return err
		}
		e.take("Id")
		if err := e.noAttributes(); err != nil {
			return err
		}
	case "Solution", "Folder", "File", "Configurations", "Platform", "BuildType", "BuildDependency":
	default:
		return e.offList()
	}
	for _, child := range e.children {
		if err := l.checkSlnx(file, child); err != nil {
			return err
		}
	}
	return nil
}

func (l *Layout) checkListed(solution, project string) error {
	if target, inside := resolve(solution, project); !inside || !slices.Contains(l.Projects, target) {
		return fmt.Errorf("lists %.200q, which is not a submitted C# project", project)
	}
	return nil
}
