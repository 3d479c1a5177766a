// Package run starts what a build made. A [Program] is plain data, a [Session] starts it in a sandbox as often as it is
// asked to, and the package check judges what it did. It knows no language and no Docker.
package run

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
)

// Program is what a session starts. It holds no function, so it can be kept and compared.
type Program struct {
	// Files are the work folder's: the submitted ones and those that the build made. Executables names some of them.
	Files       []buildgate.File
	Executables []string
	// Command starts it for a run or a case.
	Command Command
	// Function is set if the command starts a harness that calls a function. That reads a line of JSON for each call from
	// descriptor 3, and answers with one on descriptor 4, as the package check describes.
	Function *Function
	// Root is the folder in which the sources were compiled, as a crash's report names it.
	Root string
	// Sources has the submitted paths by the names that a crash's frames have in their place, if those are not paths.
	Sources     map[string]string
	OutOfMemory LastWords
	// ThreadCrash is a regular expression for what its runtime prints when a thread dies and the program goes on.
	ThreadCrash string
	// StackMB is the most stack that it gets unless it asks, if its runtime needs less than [UsualStackMB].
	StackMB int64
	// Interruptible says that on SIGINT its runtime writes out what it has buffered, and says where it was.
	Interruptible bool
}

// Function says how a function takes its arguments.
type Function struct {
	// Native says that its harness is in the scripts' own language, and takes named arguments and tagged values as they are.
	Native bool
	// Parameters has the names by which any other's arguments are put in order.
	Parameters []string
}

// UsualStackMB is as much as the usual judges give.
const UsualStackMB = 256

// StackMB returns the size of a program's stack: what its launch names, or else most. By default it leaves a quarter of
// the memory, so that endless recursion overflows the stack before it fills the memory.
func StackMB(launch api.Launch, most int64) int64 {
	return cmp.Or(launch.StackMB, max(min(cmp.Or(most, UsualStackMB), launch.MemoryMB*3/4), 8))
}

// Work stands for the work folder's path in a [Command], since only a session knows that. No argument can hold it.
const Work = "\x00"

// Command is a command line. Its first word and its folder are absolute, or start with [Work].
type Command struct {
	Argv, Env []string
	Dir       string
	// Forker, if not nil, can start it sooner, once that has been started itself.
	Forker *guest.Forker
}

// in returns a copy that has the work folder's path.
func (c Command) in(work string) Command {
	fill := func(words []string) (filled []string) {
		for _, word := range words {
			filled = append(filled, strings.ReplaceAll(word, Work, work))
		}
		return filled
	}
	return Command{Argv: fill(c.Argv), Env: fill(c.Env), Dir: strings.ReplaceAll(c.Dir, Work, work), Forker: c.Forker}
}

// LastWords recognises a runtime that gives up by itself, as one does whose heap is full before the kernel has anything to kill.
type LastWords struct {
	// Pattern is a regular expression for what it prints. With none, nothing matches.
	Pattern string
	// Exit is its exit code, or 0 for any failure.
	Exit int
}

// Match reports whether a process ended so.
func (w LastWords) Match(exit int, said string) bool {
	return exit != 0 && (w.Exit == 0 || exit == w.Exit) && matches(w.Pattern, said)
}

// LostThread reports whether one of the program's threads crashed, by what it printed to standard error.
func (p *Program) LostThread(stderr string) bool {
	return stderr != "" && matches(p.ThreadCrash, stderr)
}

func matches(pattern, text string) bool {
	return pattern != "" && regexp.MustCompile(pattern).MatchString(text)
}
