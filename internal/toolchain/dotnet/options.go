package dotnet

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
)

// frameworkName matches the short names of frameworks, whether or not the image has them.
var frameworkName = regexp.MustCompile(`^net(standard|coreapp)?\d{1,3}(\.\d{1,2})?(-[a-z]{1,16}[\d.]{0,16})?$`)

func checkFramework(name string) *api.Refusal {
	if name == "" || frameworkName.MatchString(name) {
		return nil
	}
	return api.Refuse(api.ReasonInvalidRequest, "options.framework",
		"options.framework is %.80q, which is not the name of one framework; there are %s", name, strings.Join(Frameworks(), ", "))
}

// ChosenFramework returns the one framework to build of each submitted project's, if the job names one.
func (l *Layout) ChosenFramework() string {
	if l.IsDefault() {
		return ""
	}
	return l.options.Framework
}

// defaultProject is images/dotnet-build/default, as the options change it.
func (l *Layout) defaultProject() []byte {
	return fmt.Appendf(nil, "<Project Sdk=\"Microsoft.NET.Sdk\">\n%s</Project>\n", l.suppliedSettings())
}

// suppliedSettings are the properties that the options give a project of the gate's.
func (l *Layout) suppliedSettings() string {
	state := map[bool]string{false: "enable", true: "disable"}
	framework := cmp.Or(l.options.Framework, "net10.0")
	settings := fmt.Sprintf("    <TargetFramework>%s</TargetFramework>\n    <Nullable>%s</Nullable>\n    <ImplicitUsings>%s</ImplicitUsings>\n",
		framework, state[l.options.NoNullable], state[l.options.NoImplicitUsings])
	if l.options.Unsafe {
		settings += "    <AllowUnsafeBlocks>true</AllowUnsafeBlocks>\n"
	}
	if strings.HasPrefix(framework, "netstandard") { // its own version of C# has no global usings
		settings += "    <LangVersion>latest</LangVersion>\n"
	}
	return "  <PropertyGroup>\n" + settings + "  </PropertyGroup>\n"
}

var (
	implicitUsings = strings.Fields("System System.Collections.Generic System.IO System.Linq System.Net.Http System.Threading System.Threading.Tasks")
	// quotedType has the namespace of a type in a message.
	quotedType = regexp.MustCompile(`'([\w.]+)\.\w+[<']`)
	// nullableCode matches the warnings about null that the nullable context turns on.
	nullableCode = regexp.MustCompile(`^CS(8597|86(0\d|1\d|2[0-59]|3[134]|4[345]|55|67|70)|87(14|6[2-9]|7[04-7])|88(19|2[45]|47)|9264)$`)
)

// HintOptions names the option, at the first error of each kind that a setting of the gate's own project caused.
func (l *Layout) HintOptions(list []api.Diagnostic) {
	if !isProject(l.Supplied) {
		return
	}
	given := map[string]bool{}
	for i, d := range list {
		if hint := l.optionHint(d); hint != "" && !given[hint] {
			list[i].Hint, given[hint] = strings.TrimSpace(d.Hint+" "+hint), true
		}
	}
}

func (l *Layout) optionHint(d api.Diagnostic) string {
	switch {
	case d.Severity != api.SeverityError:
	case d.Code == "CS0227":
		return "The project that the gate supplies does not allow unsafe code. options.unsafe allows it."
	case nullableCode.MatchString(d.Code) && !l.options.NoNullable:
		return "The project that the gate supplies checks for null. Setting options.nullable to false turns that off."
	case d.Code == "CS0104" && !l.options.NoImplicitUsings:
		for _, m := range quotedType.FindAllStringSubmatch(d.Message, -1) {
			if slices.Contains(implicitUsings, m[1]) && !l.hasUsing(d.Path, m[1]) {
				return fmt.Sprintf("It is the project that the gate supplies which imports %s. "+
					"Setting options.implicit_usings to false leaves only the code's own usings.", m[1])
			}
		}
	}
	return ""
}

func (l *Layout) hasUsing(file, namespace string) bool {
	for _, f := range l.Files {
		if f.Path == file {
			return slices.ContainsFunc(splitLines(f.Content), func(line string) bool { return strings.Contains(line, "using "+namespace+";") })
		}
	}
	return false
}
