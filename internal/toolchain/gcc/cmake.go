package gcc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/shlex"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

const (
	// buildFolder is CMake's, below the work folder.
	buildFolder = ".gate-build"
	// namedFolder has a link to the project, for one that needs its folder to have a name.
	namedFolder = guest.WorkDir + "/.gate-named"
)

// cmake builds a project with CMake and Make.
type cmake struct {
	*build
	file string
	// source is the project's folder as CMake is told it, and folder is where that leads.
	source, folder string
	targets        []cmakeTarget
}

// cmakeTarget is the part of a target that is read from CMake's file API.
type cmakeTarget struct {
	ID, Name, Type string
	Paths          struct{ Build string }
	Artifacts      []struct{ Path string }
	Dependencies   []struct{ ID string }
	Sources        []struct{ Path string }
}

// executable returns its path below the work folder, or "" if it is none.
func (c *cmake) executable(t cmakeTarget) string {
	if t.Type != "EXECUTABLE" || len(t.Artifacts) == 0 {
		return ""
	}
	p, _ := c.Submitted(c.real(inFolder(path.Join(guest.WorkDir, buildFolder), t.Artifacts[0].Path)))
	return p
}

// real puts the project's own folder in the place of the link to it.
func (c *cmake) real(text string) string { return strings.ReplaceAll(text, c.source, c.folder) }

func (b *build) buildWithCMake(ctx context.Context, file string) error {
	c := &cmake{build: b, file: file, folder: path.Join(guest.WorkDir, path.Dir(file))}
	if c.source = c.folder; readsFolderName.MatchString(textOf(b.Job, file)) {
		c.source = path.Join(namedFolder, folderName(b.Job, path.Dir(file)))
	}
	if err := b.loadProject(ctx, file); err != nil || b.Stopped() {
		return err
	}
	for _, step := range []func(context.Context) error{c.configure, c.compileTargets} {
		if err := step(ctx); err != nil || !b.Succeeded() {
			return err
		}
	}
	made, err := c.listMade(ctx)
	if err != nil || b.Stopped() {
		return err
	}
	commands, generated, err := c.readCommands(ctx, made)
	if err == nil && b.Job.Starts() {
		err = c.takeProgram(ctx, made)
	}
	if err != nil || b.Stopped() {
		return err
	}
	return b.confirm(ctx, commands, generated, func(string) bool { return false })
}

var (
	readsFolderName = regexp.MustCompile(`(?i)get_filename_component\s*\(\s*\w+\s+"?\$\{CMAKE_(CURRENT_)?(SOURCE|LIST)_DIR\}"?\s+NAME\b|` +
		`cmake_path\s*\(\s*GET\s+CMAKE_(CURRENT_)?(SOURCE|LIST)_DIR\s+(FILENAME|STEM)\b`)
	testSuffix = regexp.MustCompile(`[_.-]tests?$`)
)

// folderName guesses the name that a project's folder had, which a submission does not say, from the sources that are named
// after it. It believes guarded ones first, and then tests.
func folderName(job *buildgate.Job, folder string) string {
	name, best := "project", -1
	for _, f := range job.Files {
		stem, rank := kit.Stem(f.Path), 0
		if testSuffix.MatchString(stem) {
			rank++
		}
		if job.Guards(f.Path) {
			rank += 2
		}
		if stem = testSuffix.ReplaceAllString(stem, ""); path.Dir(f.Path) == folder && isUnit(f.Path) && rank > best && strings.Trim(stem, ".") != "" {
			name, best = stem, rank
		}
	}
	return name
}

// named returns a command that first makes the link by which CMake knows the project.
func (c *cmake) named(argv ...string) []string {
	if c.source == c.folder {
		return argv
	}
	return append([]string{"/bin/sh", "-c", `mkdir "${1%/*}" && ln -s "$2" "$1" && shift 2 && exec "$@"`, "sh", c.source, c.folder}, argv...)
}

var (
	// testsOption matches an option or a variable that decides whether the tests are built, and allTests a variable for the ones that are
	// not run by default.
	testsOption = regexp.MustCompile(`(?im)^\s*(?:option|if)\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_(?:UNIT_?)?TEST(?:S|ING)?)[\s)]`)
	allTests    = regexp.MustCompile(`\b\w*RUN_ALL_TESTS\b`)
)

// variables are those of CMake's that the job sets.
func (c *cmake) variables() []string {
	var set []string
	if lists := textOf(c.Job, c.file); c.Job.RunsSuite() {
		for _, m := range testsOption.FindAllStringSubmatch(lists, -1) {
			set = append(set, "-D"+m[1]+"=ON")
		}
		if name := allTests.FindString(lists); name != "" && c.Job.Tests.Suite.IncludeIgnored {
			set = append(set, "-D"+name+"=ON")
		}
	}
	for _, macro := range c.Job.Options.Defines {
		name, value, _ := strings.Cut(macro, "=")
		set = append(set, "-D"+name+"="+cmp.Or(value, "1"))
	}
	return set
}

func (c *cmake) configure(ctx context.Context) error {
	const api = buildFolder + "/.cmake/api/v1"
	c.Next = []buildgate.File{{Path: api + "/query/codemodel-v2"}}
	flags, linking := append(slices.Clone(printFlags), "-g1", "-pipe"), "LDFLAGS=-Wl,--strip-debug"
	if level := c.Optimisation(); level > 0 {
		flags = append(flags, fmt.Sprint("-O", level))
	}
	if c.Job.Starts() && !c.Job.RunsSuite() {
		linking = "LDFLAGS="
	}
	argv := c.named(append([]string{
		"cmake", "-S", c.source, "-B", buildFolder, "-G", "Unix Makefiles", "-Wno-dev", "-Wno-deprecated", "--no-warn-unused-cli",
		"-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DCMAKE_POLICY_VERSION_MINIMUM=3.5", "-DCMAKE_COLOR_MAKEFILE=OFF",
		"-DCMAKE_C_FLAGS_DEBUG=-g1", "-DCMAKE_CXX_FLAGS_DEBUG=-g1", // no debugger will want more than lines
		"-DBoost_DIR=/opt/gate/cmake", "-DFETCHCONTENT_SOURCE_DIR_GOOGLETEST=/opt/gate/cmake/googletest",
	}, c.variables()...)...)
	printed, _, err := c.Exec(ctx, argv, append(c.flagVariables(flags...), linking))
	if err != nil || c.Stopped() {
		return err
	}
	if !c.Succeeded() {
		c.explainConfiguration(c.real(string(printed)))
		return nil
	}
	printed, _, err = c.Exec(ctx, []string{"/bin/sh", "-c", "cat " + api + "/reply/target-*.json 2>/dev/null; :"}, nil)
	for targets := json.NewDecoder(bytes.NewReader(printed)); ; {
		var t cmakeTarget
		if targets.Decode(&t) != nil {
			return err
		}
		c.targets = append(c.targets, t)
	}
}

var (
	cmakeError = regexp.MustCompile(`(?m)^CMake Error(?: at (.+):(\d{1,9})(?: \(\w+\))?| in (.+))?:(.*\n(?:(?:  .*)?\n)*)`)
	calledFrom = regexp.MustCompile(`(?m)^  (\S.*):(\d{1,9}) \(\w+\)$`)
	// missingPackage is matched against an error whose lines have been joined.
	missingPackage = regexp.MustCompile(`Could NOT find (\w[\w+.-]*\w)|configuration file (?:provided by|for package) "([^"]+)"|` +
		`required packages were not found: - ([\w+.-]+)|for clone of ([\w+.-]+)-populate|Build step for ([\w+.-]+) failed|` +
		`No CMAKE_(\w+)_COMPILER could be found|(CMake [\d.]+) or higher is required|Could not find (\w+) using the following|Failed to find (nvcc)`)
)

func (c *cmake) explainConfiguration(printed string) {
	first := cmakeError.FindStringSubmatch(printed)
	if first == nil {
		c.Fail(c.buildError(c.file, ending(printed)))
		return
	}
	d := c.buildError(c.file, strings.Join(strings.Fields(first[4]), " "))
	for _, at := range append([][]string{first}, calledFrom.FindAllStringSubmatch(printed, -1)...) {
		if p, submitted := c.Submitted(inFolder(c.folder, at[1])); submitted {
			d.Path = p
			d.Line, _ = strconv.Atoi(at[2])
			break
		}
	}
	if m := missingPackage.FindStringSubmatch(strings.Join(strings.Fields(printed[strings.Index(printed, first[0]):]), " ")); m != nil {
		c.lack(d, "the package", cmp.Or(m[1:]...))
		return
	}
	c.Fail(d)
}

var runsTests = regexp.MustCompile(`(?i)^(run[_-]?)?(all[_-]?)?(unit[_-]?)?(tests?|check)$`)

// testTargets returns the custom targets that run tests: those with such a name, or named as the test of a program that they need.
func (c *cmake) testTargets() []cmakeTarget {
	return slices.DeleteFunc(slices.Clone(c.targets), func(t cmakeTarget) bool {
		isTestOf := func(other cmakeTarget) bool {
			isNamed := slices.Contains([]string{"test_" + other.Name, other.Name + "_test"}, t.Name) || t.Name == "run_"+other.Name && strings.Contains(other.Name, "test")
			return isNamed && other.Type == "EXECUTABLE" && slices.Contains(t.Dependencies, struct{ ID string }{other.ID})
		}
		return t.Type != "UTILITY" || !runsTests.MatchString(t.Name) && !slices.ContainsFunc(c.targets, isTestOf)
	})
}

// rules returns the file of a target's own rules, below the build folder, and the prefix of their names.
func (t cmakeTarget) rules() (file, prefix string) {
	prefix = path.Join(t.Paths.Build, "CMakeFiles", t.Name+".dir")
	return prefix + "/build.make", prefix
}

// withoutTests runs a command while the files of rules that follow it, up to "--", have rules that do nothing.
const withoutTests = `cd ` + buildFolder + ` || exit
for rules; do
	shift; [ "$rules" != -- ] || break
	mv "$rules" "$rules.real" && printf '%%::\n\t@:\n' >"$rules"
done
"$@"; code=$?
find . -name build.make.real -exec sh -c 'mv "$0" "${0%.real}"' {} \;
exit $code`

// compileTargets builds what a plain make would and, for a suite, all that the targets of tests need. It runs none of those.
func (c *cmake) compileTargets(ctx context.Context) error {
	jobs := max(min(int64(c.Limits.CPUs+0.5), c.Limits.MemoryMB/512), 1)
	argv, goals := []string{"/bin/sh", "-c", withoutTests, "sh"}, []string{"all"}
	for _, t := range c.testTargets() {
		file, _ := t.rules()
		if argv = append(argv, file); c.Job.RunsSuite() {
			goals = append(goals, t.Name)
		}
	}
	output, _, err := c.Exec(ctx, slices.Concat(argv, []string{"--", "make", fmt.Sprint("--jobs=", jobs), "--keep-going", "--output-sync"}, goals), nil)
	if err == nil && !c.Stopped() && !c.Succeeded() {
		c.explainBuild(c.real(string(output)))
	}
	return err
}

var missingProgram = regexp.MustCompile(`(?m)^(?:/bin/sh: \d+|make\[\d+\]): ([\w+.-]+): (?:not found|No such file or directory)$`)

func (c *cmake) explainBuild(printed string) {
	found := slices.DeleteFunc(c.readDiagnostics(printed, c.file), func(d api.Diagnostic) bool { return d.Path == c.file })
	for i := range found {
		c.noteMissingHeader(&found[i])
	}
	c.Diagnostics = found
	library, program := missingLibrary.FindStringSubmatch(printed), missingProgram.FindStringSubmatch(printed)
	switch {
	case diagnostics.HasError(found):
		c.failOnce()
	case library != nil:
		c.lack(c.buildError(c.file, ""), "the library", library[1])
	case program != nil:
		c.lack(c.buildError(c.file, ""), "the program", program[1])
	case linkError.MatchString(printed):
		c.Fail(c.linkErrors(printed, c.file)...)
	case strings.Contains(printed, crashed):
		c.Crashed, c.LastWords = true, printed[strings.Index(printed, crashed):]
	default:
		c.Fail(c.buildError(c.file, ending(printed)))
	}
}

// readCommands returns how CMake compiles each source, and the files that it made which those could include.
func (c *cmake) readCommands(ctx context.Context, made []madeFile) (commands []command, generated []buildgate.File, err error) {
	const database = buildFolder + "/compile_commands.json"
	wanted := []string{database}
	for _, f := range made {
		isCMakes := kit.InFolder(f.path, "CMakeFiles") && !isUnit(f.path) && !kit.HasExtension(f.path, headers)
		if f.isFile && !f.isExecutable && !isCMakes && !isIntermediate(f.path) && f.path != database {
			wanted = append(wanted, f.path)
		}
	}
	// Headers go first, in case not everything fits.
	slices.SortStableFunc(wanted[1:], func(a, b string) int { return cmp.Compare(rankOf(a), rankOf(b)) })
	if generated, _, err = c.Read(ctx, wanted); err != nil || len(generated) == 0 || generated[0].Path != database {
		return nil, nil, err
	}
	var entries []struct{ Directory, Command, Output string }
	_ = json.Unmarshal([]byte(c.real(string(generated[0].Content))), &entries) // with none, every source is left out
	for _, entry := range entries {
		words, _ := shlex.Split(entry.Command)
		object := words[min(slices.Index(words, "-o")+1, len(words)):]
		for _, next := range commandsOf(words, entry.Directory) {
			next.built = len(object) > 0 && slices.ContainsFunc(made, func(f madeFile) bool { return path.Join(guest.WorkDir, f.path) == inFolder(entry.Directory, object[0]) })
			commands = append(commands, next)
		}
	}
	generated = slices.DeleteFunc(generated, func(f buildgate.File) bool { return !slices.Contains(wanted, f.Path) })
	for i, f := range generated {
		generated[i].Content = []byte(c.real(string(f.Content)))
	}
	return commands, generated, nil
}

func rankOf(p string) int {
	if isUnit(p) || kit.HasExtension(p, headers) {
		return 0
	}
	return 1
}
