package gcc

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// A Makefile's test compiles and runs by turns, so all of it is the suite. The build asks Make what it would do, and checks
// each source with those flags.

var (
	makeError     = regexp.MustCompile(`(?m)^(?:([^:\n]+):(\d{1,9})|make): \*\*\* (.*)`)
	namesClang    = regexp.MustCompile(`(?m)^\s*(CC|CXX)\s*[:?]?=\s*clang`)
	compilerLine  = regexp.MustCompile(`(?m)^\S*(?:cc|\+\+) .*`)
	startsProgram = regexp.MustCompile(`(?m)^([a-z][\w+.-]*) [^|\n]*$`)
	includeFlag   = regexp.MustCompile(`(?m)(?:^|[\s=])-I\s*(?:\$[({]\w+[)}]/)?([\w./-]+)`)
)

// makeCommand remakes everything, since a submitted file could pass for a target that is up to date.
func (b *build) makeCommand(p project, more ...string) []string {
	argv := []string{"/usr/bin/env", "make", "--always-make", "--file=" + path.Base(p.makefile)}
	if namesClang.MatchString(textOf(b.Job, p.makefile)) {
		argv = append(argv, "CC=gcc", "CXX=g++")
	}
	return append(argv, more...)
}

func (b *build) buildWithMake(ctx context.Context, p project) error {
	folder, env := path.Join(guest.WorkDir, path.Dir(p.makefile)), b.flagVariables()
	if err := b.loadProject(ctx, p.makefile); err != nil || b.Stopped() {
		return err
	}
	dryRun := func(goals ...string) (string, string, error) {
		argv := b.makeCommand(p, append(goals, "--dry-run", "--keep-going", "--print-directory")...)
		printed, _, complaints, err := b.Run(ctx, run.Command{Argv: argv, Dir: folder, Env: env})
		return string(printed), complaints, err
	}
	script, complaints, err := dryRun(p.goal)
	if err != nil || b.Stopped() {
		return err
	}
	commands := b.expand(commandsIn(script, folder), true)
	if m := makeError.FindStringSubmatch(complaints); m != nil && len(commands) == 0 {
		d := b.buildError(p.makefile, m[3])
		if file, submitted := b.Submitted(path.Join(folder, m[1])); submitted {
			d.Path = file
			d.Line, _ = strconv.Atoi(m[2])
		}
		b.Fail(d)
		return nil
	}
	usual, _, err := dryRun()
	if err != nil || b.Stopped() {
		return err
	}
	isToCome := func(header string) bool { return strings.Contains(script, path.Base(header)) }
	if err := b.confirm(ctx, append(commands, b.expand(commandsIn(usual, folder), false)...), nil, isToCome); err != nil || !b.Passes() {
		return err
	}
	for _, find := range []func(context.Context, string, string) error{b.findPrograms, b.findLibraries} {
		if err := find(ctx, p.makefile, script); err != nil || !b.Succeeded() {
			return err
		}
	}
	b.Program = &run.Program{Files: kit.Readable(b.projectFiles(p.makefile)), Executables: scriptsOf(b.Job), Root: guest.WorkDir}
	b.Suite = []toolchain.SuitePart{exitPart("make "+p.goal, run.Command{Argv: b.makeCommand(p, p.goal), Dir: path.Join(run.Work, path.Dir(p.makefile)), Env: env})}
	return nil
}

// expand does what the shell would with a pattern among the sources.
func (b *build) expand(commands []command, built bool) []command {
	var all []command
	for _, c := range commands {
		pattern := c.source
		for _, p := range b.Sources {
			c.source, c.built = path.Join(guest.WorkDir, p), built
			if matches, _ := path.Match(pattern, c.source); matches || pattern == c.source {
				all = append(all, c)
			}
		}
	}
	return all
}

// findPrograms fails the build if a line of the script starts with a program that the image lacks, and has no other to fall back on.
func (b *build) findPrograms(ctx context.Context, makefile, script string) error {
	var names []string
	for _, m := range startsProgram.FindAllStringSubmatch(strings.ReplaceAll(script, "\\\n", " "), -1) {
		// Make prints the Makefile's own messages among the commands.
		isMessage := regexp.MustCompile(`\$[({]info\s+` + regexp.QuoteMeta(m[1])).MatchString
		if !slices.Contains(names, m[1]) && !isMessage(textOf(b.Job, makefile)) {
			names = append(names, m[1])
		}
	}
	const firstMissing = `for name; do command -v "$name" >/dev/null || exec echo "$name"; done`
	printed, _, err := b.Exec(ctx, append([]string{"/bin/sh", "-c", firstMissing, "sh"}, names...), nil)
	if name := strings.TrimSpace(string(printed)); slices.Contains(names, name) {
		b.lack(b.buildError(makefile, ""), "the program", name)
	}
	return err
}

// findLibraries fails the build if the script links to one that neither the image has nor the script makes.
func (b *build) findLibraries(ctx context.Context, makefile, script string) error {
	var flags []string
	for word := range strings.FieldsSeq(strings.Join(compilerLine.FindAllString(script, -1), " ")) {
		name, isLibrary := strings.CutPrefix(word, "-l")
		isOwn := func(f buildgate.File) bool { return strings.HasPrefix(path.Base(f.Path), "lib"+name+".") }
		if isLibrary = isLibrary || strings.HasPrefix(word, "-fsanitize="); isLibrary && !slices.Contains(flags, word) && !strings.Contains(script, "lib"+name+".") && !slices.ContainsFunc(b.Job.Files, isOwn) {
			flags = append(flags, word)
		}
	}
	if len(flags) == 0 {
		return nil
	}
	printed, _, err := b.Exec(ctx, append([]string{"g++", "-shared", "-o", kit.BinFolder + "/libraries"}, flags...), nil)
	if m := missingLibrary.FindSubmatch(printed); m != nil {
		b.lack(b.buildError(makefile, ""), "the library", string(m[1]))
	} else if !b.Stopped() {
		b.Exit = new(0)
	}
	return err
}

// includeFolders returns the submitted folders that a Makefile gives the compiler, for a build that does not run it.
func includeFolders(job *buildgate.Job) []string {
	makefile := topFile(job, makefiles...)
	var flags []string
	for _, m := range includeFlag.FindAllStringSubmatch(textOf(job, makefile), -1) {
		if flag := "-I./" + path.Join(path.Dir(makefile), m[1]); !slices.Contains(flags, flag) && !path.IsAbs(m[1]) {
			flags = append(flags, flag)
		}
	}
	return flags
}

// scriptsOf returns the files that must be executable, which a submission cannot say.
func scriptsOf(job *buildgate.Job) []string {
	return kit.Paths(job, func(f buildgate.File) bool { return bytes.HasPrefix(f.Content, []byte("#!")) && !isUnit(f.Path) })
}

// projectFiles returns the job's files. Make cannot read a byte order mark, nor the shell a carriage return, so a Makefile
// loses both.
func (b *build) projectFiles(own string) []buildgate.File {
	files := slices.Clone(b.Job.Files)
	for i, f := range files {
		if isMake(own) && isMake(f.Path) {
			files[i].Content = []byte(strings.ReplaceAll(textOf(b.Job, f.Path), "\r\n", "\n"))
		}
	}
	return files
}

func (b *build) loadProject(ctx context.Context, own string) error {
	b.Files = b.projectFiles(own)
	_, _, err := b.Exec(ctx, append([]string{"chmod", "+x", "--", "."}, scriptsOf(b.Job)...), nil)
	return err
}

// flagVariables give a project's tool the job's options, beside the flags that it has itself.
func (b *build) flagVariables(more ...string) []string {
	for _, macro := range b.Job.Options.Defines {
		more = append(more, "-D"+macro)
	}
	c, cpp := more, more
	if standard := b.Job.Options.Standard; strings.Contains(standard, "++") {
		cpp = append(slices.Clone(more), "-std="+standard)
	} else if standard != "" {
		c = append(slices.Clone(more), "-std="+standard)
	}
	return []string{"CFLAGS=" + quoted(c), "CXXFLAGS=" + quoted(cpp)}
}

const passedMark = "\n\x01passed\n"

// exitPart is a part of a suite whose exit code is its one result.
func exitPart(name string, c run.Command) toolchain.SuitePart {
	c.Argv = append([]string{"/bin/sh", "-c", `"$@" 2>&1 && printf '\n\001passed\n' || { printf '\n\001failed\n'; exit 1; }`, "sh"}, c.Argv...)
	return toolchain.SuitePart{Command: c, Read: func(left toolchain.Leavings) toolchain.SuiteReport {
		result := api.TestResult{Name: name}
		printed := strings.ReplaceAll(string(left.Stdout), left.Work+"/", "")
		if said, passed := strings.CutSuffix(printed, passedMark); passed && leftEarly(said) {
			result.Outcome, result.Message = api.TestFailed, exitedEarly
		} else if passed {
			result.Outcome, result.Stdout = api.TestPassed, said
		} else if said, failed := strings.CutSuffix(printed, "\n\x01failed\n"); failed {
			result.Outcome, result.Message = api.TestFailed, ending(said)
		}
		return toolchain.SuiteReport{Results: []api.TestResult{result}, Whole: result.Outcome != ""}
	}}
}
