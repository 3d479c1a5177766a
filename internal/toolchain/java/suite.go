package java

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

var (
	usesJUnit   = regexp.MustCompile(`\b(org\.junit|junit\.framework)\.`)
	usesMockito = regexp.MustCompile(`\borg\.mockito\.`)
	// runnersPackage matches a class in a package of JUnit 3, 4 or 5, or of what those need.
	runnersPackage = regexp.MustCompile(`^(junit|org\.(junit|opentest4j|apiguardian|hamcrest))\.`)
	starImport     = regexp.MustCompile(`\bimport\s+([\w.]+)\.\*`)
	// runnersNames has, by package, the classes that decide what a test does. A test that imports the package with a
	// star would take a class of that name from its own package in their place.
	runnersNames = map[string]string{
		"org.junit.jupiter.api": "Assertions Assumptions Test TestFactory TestTemplate RepeatedTest Nested Timeout DynamicTest " +
			"DynamicContainer BeforeEach BeforeAll AfterEach AfterAll",
		"org.junit.jupiter.params":          "ParameterizedTest",
		"org.junit.jupiter.params.provider": "Arguments",
		"org.junit":                         "Assert Assume Test Before BeforeClass After AfterClass Rule ClassRule",
		"org.junit.rules":                   "ExpectedException ErrorCollector Timeout",
		"org.junit.runner":                  "RunWith",
		"org.junit.runners":                 "Parameterized Suite JUnit4",
		"junit.framework":                   "Assert Test TestCase TestSuite",
		"org.hamcrest":                      "MatcherAssert Matchers CoreMatchers",
	}
	// A nested class can be inherited, and then hides even one that is imported by name.
	inheritedNames = strings.Fields("Assertions Assert MatcherAssert Test TestFactory RepeatedTest ParameterizedTest Nested")
)

// standsIn reports whether a class could take the place of one of JUnit's in any of these tests.
func standsIn(c class, tests []buildgate.File) bool {
	name := simpleName(c)
	name = name[strings.LastIndex(name, "$")+1:]
	hides := func(m [][]byte) bool { return slices.Contains(strings.Fields(runnersNames[string(m[1])]), name) }
	isInherited := strings.Contains(c.Name, "$") && slices.Contains(inheritedNames, name)
	return slices.ContainsFunc(tests, func(test buildgate.File) bool {
		return runnersPackage.MatchString(c.Name) || isInherited || slices.ContainsFunc(starImport.FindAllSubmatch(test.Content, -1), hides)
	})
}

func addSuite(b *kit.Build, program *run.Program, classes []class, level int) {
	b.TestSources = slices.DeleteFunc(slices.Clone(b.Sources), func(p string) bool { return !kit.Holding(b.Job, usesJUnit)(p) })
	guarded := slices.DeleteFunc(slices.Clone(b.Job.Files), func(f buildgate.File) bool {
		return !slices.Contains(b.TestSources, f.Path) || !b.Job.Guards(f.Path)
	})
	chosen := kit.InEntry(b.Job, b.Sources)
	var list []byte
	for _, c := range classes {
		list = fmt.Appendf(list, "%s\t%s\t%t\n", c.Name, c.Path, slices.Contains(chosen, c.Path))
		if !b.Job.Guards(c.Path) && standsIn(c, guarded) {
			b.Fail(api.Diagnostic{
				Severity: api.SeverityError, Code: basics.ID, Origin: api.OriginBuild, Path: c.Path, Hint: "Give it another name.",
				Message: fmt.Sprintf("The class %s could stand in for JUnit's own in a hidden or protected test.", c.Name),
			})
		}
	}
	program.Files = append(program.Files, buildgate.File{Path: classList, Content: list})
	// Mockito's Byte Buddy must be told to try a runtime that is newer than itself.
	flags := []string{"-Dnet.bytebuddy.experimental=true", "-XX:+EnableDynamicAgentLoading"}
	// Before Java 16, a test could reach into the JDK's own classes, as an older Mockito's spies do.
	if level > 0 && level < 16 || slices.ContainsFunc(b.TestSources, kit.Holding(b.Job, usesMockito)) {
		for name := range strings.FieldsSeq("io lang lang.reflect math net text time util util.concurrent") {
			flags = append(flags, "--add-opens=java.base/java."+name+"=ALL-UNNAMED")
		}
	}
	if b.Job.Tests.Suite.IncludeIgnored {
		flags = append(flags, "-Djunit.jupiter.conditions.deactivate=org.junit.*.DisabledCondition")
	}
	b.Suite = []toolchain.SuitePart{{
		ReportFile: kit.ReportFile, Read: b.ReadReport,
		Command: command(b, append(flags, "buildgate.tool.Suite", kit.ReportFile, classList, b.Job.Tests.Suite.Filter)...),
	}}
	b.Program = program
}
