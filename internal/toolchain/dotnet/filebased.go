package dotnet

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
)

// directive is a "#:kind value" or "#!" line.
type directive struct {
	line        int
	kind, value string
}

// directives returns those before a file's first token, which is the only place where they count.
func directives(content []byte) []directive {
	if !bytes.ContainsRune(content, '#') {
		return nil
	}
	var found []directive
	inComment := false
	for i, line := range splitLines(content) {
		line = strings.TrimSpace(line)
		for inComment || strings.HasPrefix(line, "/*") {
			if !inComment {
				line = line[2:]
			}
			_, rest, closed := strings.Cut(line, "*/")
			line, inComment = strings.TrimSpace(rest), !closed
			if inComment {
				break
			}
		}
		switch {
		case strings.HasPrefix(line, "#!"):
			found = append(found, directive{i + 1, "!", ""})
		case strings.HasPrefix(line, "#:"):
			kind, value, _ := strings.Cut(strings.Replace(line[2:], "\t", " ", 1), " ")
			found = append(found, directive{i + 1, kind, strings.TrimSpace(value)})
		case line != "" && !strings.HasPrefix(line, "//") && !strings.HasPrefix(line, "#"):
			return found
		}
	}
	return found
}

var propertyName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// escapeMSBuild makes text a literal in an MSBuild attribute.
func escapeMSBuild(text string) string {
	return escapeXML(strings.NewReplacer("%", "%25", "$", "%24", "@", "%40", ";", "%3B", "*", "%2A", "?", "%3F", "'", "%27").Replace(text))
}

// fileBasedProject writes the project that the SDK keeps in memory for a file-based app. The SDK's own cannot take a
// logger. What the directives say is held against the same allowlist as a submitted project.
func (l *Layout) fileBasedProject(app buildgate.File) []byte {
	var sdks []string
	plain := l.compilesAllBelow(app)
	l.irregular = l.irregular || !plain
	var declared, own strings.Builder
	item := func(to *strings.Builder, format string, args ...any) {
		fmt.Fprintf(to, "  <ItemGroup>"+format+"</ItemGroup>\n", args...)
	}
	for _, d := range directives(app.Content) {
		name, version, versioned := strings.Cut(d.value, "@")
		property, value, assigned := strings.Cut(d.value, "=")
		property, kind := strings.TrimSpace(property), includedAs[strings.ToLower(path.Ext(d.value))]
		switch {
		case d.kind == "!":
		case d.kind == "sdk" && name != "":
			sdks = append(sdks, strings.Replace(d.value, "@", "/", 1))
		case d.kind == "property" && assigned && propertyName.MatchString(property):
			fmt.Fprintf(&declared, "  <PropertyGroup><%[1]s>%[2]s</%[1]s></PropertyGroup>\n", property, escapeXML(strings.TrimSpace(value)))
		case d.kind == "package" && name != "" && versioned:
			item(&declared, `<PackageReference Include="%s" Version="%s" />`,
				escapeXML(strings.TrimSpace(name)), escapeXML(strings.TrimSpace(version)))
		case d.kind == "package" && name != "":
			item(&declared, `<PackageReference Include="%s" />`, escapeXML(name))
		case d.kind == "project" && d.value != "":
			item(&declared, `<ProjectReference Include="%s" />`, escapeXML(l.projectAt(app.Path, d.value)))
		case d.kind == "include" && isSource(d.value) && plain:
		case d.kind == "include" && isSource(d.value):
			item(&declared, `<Compile Include="%s" Exclude="%s" />`, escapeXML(d.value), escapeMSBuild(path.Base(app.Path)))
		case d.kind == "exclude" && isSource(d.value):
			item(&declared, `<Compile Remove="%s" />`, escapeXML(d.value))
		case d.kind == "include" && kind != "":
			item(&declared, `<%[1]s Remove="%[2]s" /><%[1]s Include="%[2]s" />`, kind, escapeXML(d.value))
		case d.kind == "exclude" && kind != "":
			item(&declared, `<%s Remove="%s" />`, kind, escapeXML(d.value))
		default:
			message := fmt.Sprintf("Line %d: the directive '#:%s %s' is not one of '#:sdk NAME', '#:property NAME=VALUE', "+
				"'#:package NAME@VERSION', '#:project PATH', '#:include FILE' and '#:exclude FILE', "+
				"where FILE ends in .cs, .json, .resx, .razor or .dll.", d.line, d.kind, d.value)
			fmt.Fprintf(&own, `  <Target Name="Directive%d" BeforeTargets="BeforeBuild"><Error Text="%s" /></Target>`+"\n",
				d.line, escapeMSBuild(message))
		}
	}
	if len(sdks) == 0 {
		sdks = []string{"Microsoft.NET.Sdk"}
	}
	head := fmt.Sprintf("<Project Sdk=\"%s\">\n", escapeXML(strings.Join(sdks, ";")))
	if err := l.checkProject(app.Path+".csproj", []byte(head+declared.String()+"</Project>")); err != nil {
		l.record(app.Path, fmt.Errorf("is a file-based app whose project %w", err))
	}
	name := path.Base(app.Path)
	settings := fmt.Sprintf("<OutputType>Exe</OutputType><AssemblyName>%s</AssemblyName>", escapeMSBuild(strings.TrimSuffix(name, path.Ext(name))))
	var sources strings.Builder
	if !plain {
		settings += "<EnableDefaultCompileItems>false</EnableDefaultCompileItems>"
		item(&sources, `<Compile Include="%s" />`, escapeMSBuild(name))
	}
	return fmt.Appendf(nil, `%s%s  <PropertyGroup>%s</PropertyGroup>
%s%s  <PropertyGroup><Features>$(Features);FileBasedProgram</Features></PropertyGroup>
%s</Project>
`, head, l.suppliedSettings(), settings, sources.String(), declared.String(), own.String())
}

// includedAs has the SDK's item for each kind of file, besides sources, that "#:include" takes.
var includedAs = map[string]string{".json": "None", ".resx": "EmbeddedResource", ".razor": "Content", ".dll": "Reference"}

// compilesAllBelow reports whether an app's sources are just those that a project in its folder would take by default.
func (l *Layout) compilesAllBelow(app buildgate.File) bool {
	named := map[string]bool{app.Path: true}
	for _, d := range directives(app.Content) {
		if target, inside := resolve(app.Path, d.value); d.kind == "include" && isSource(d.value) && inside {
			named[target] = true
		} else if isSource(d.value) || d.kind == "property" && strings.Contains(strings.ToLower(d.value), "default") {
			return false
		}
	}
	below := 0
	for _, f := range l.Files {
		if isSource(f.Path) && slices.Contains(folders(f.Path), path.Dir(app.Path)) {
			if !named[f.Path] || !regularPath(f.Path) {
				return false
			}
			below++
		}
	}
	return below == len(named)
}

// projectAt completes a "#:project" that names a project's folder.
func (l *Layout) projectAt(app, relative string) string {
	folder, _ := resolve(app, relative)
	for _, project := range l.Projects {
		if path.Dir(project) == folder {
			return path.Join(relative, path.Base(project))
		}
	}
	return relative
}
