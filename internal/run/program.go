// Package run starts what a build made. A [Program] is plain data, a [Session] starts it in a sandbox as often as it is
// asked to, and the package check judges what it did. It knows no language and no Docker.
package run

import (
	"regexp"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
)

// Program is what a session starts. It holds no function, so it can be kept and compared.
type Program struct {
	// Files are the work folder's: the submitted ones and those that the build made. Executables names some of them.
	Files       []buildgate.File
	Executables []string
	// Command starts it for a run or a case.
	Command Command
	// Root is the folder in which the sources were compiled, as a crash's report names it.
	Root string
	// Sources has the submitted paths by the names that a crash's frames have in their place, if those are not paths.
	Sources     map[string]string
	OutOfMemory LastWords
}

// Work stands for the work folder's path in a [Command], since only a session knows that. No argument can hold it.
const Work = "\x00"

// Command is a command line. Its first word and its folder are absolute, or start with [Work].
type Command struct {
	Argv, Env []string
	Dir       string
}

// in returns a copy that has the work folder's path.
func (c Command) in(work string) Command {
	fill := func(words []string) (filled []string) {
		for _, word := range words {
			filled = append(filled, strings.ReplaceAll(word, Work, work))
		}
		return filled
	}
	return Command{Argv: fill(c.Argv), Env: fill(c.Env), Dir: strings.ReplaceAll(c.Dir, Work, work)}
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
	return w.Pattern != "" && exit != 0 && (w.Exit == 0 || exit == w.Exit) && regexp.MustCompile(w.Pattern).MatchString(said)
}
