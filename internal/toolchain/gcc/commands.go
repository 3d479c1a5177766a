package gcc

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/google/shlex"

	"github.com/buildgate/buildgate/internal/toolchain/kit"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// command is how a project's own build compiles one source. Its paths are absolute.
type command struct {
	source string
	isCPP  bool
	// flags are those that say how the source reads. None can have the compiler run anything, or skip anything.
	flags []string
	// built says that the source is part of this build, and not only known to it.
	built bool
}

var (
	compilerName = regexp.MustCompile(`^(?:.*-)?(?:(gcc|cc|c[89]9)|(g\+\+|c\+\+))(?:-[\d.]+)?$`)
	// valueFlag matches a flag whose value may be the next word.
	valueFlag = regexp.MustCompile(`^(-[DUIx]|-isystem|-iquote|-idirafter|-include|-o|-M[FTQ])(.*)$`)
	plainFlag = regexp.MustCompile(`^(-std=[\w+:]+|-ansi|-pedantic(-errors)?|-pthread|-w|-W[\w+=-]+|-O\w*|-m[\w.=-]+|-nostdinc(\+\+)?|` +
		`-f(no-)?(PI[CE]|pi[ce]|permissive|exceptions|rtti|openmp|coroutines|concepts|contracts|reflection|char8_t|(un)?signed-char|short-\w+|` +
		`ms-extensions|builtin|freestanding|common|fast-math|gnu89-inline|access-control|operator-names|sized-deallocation|aligned-new|` +
		`sanitize=[\w,-]+|(template|constexpr)-[\w-]+=\d+))$`)
)

// commandsOf reads the words of one start of a program in a folder. It returns none unless that is a compiler.
func commandsOf(words []string, folder string) []command {
	start := slices.IndexFunc(words, func(word string) bool { return compilerName.MatchString(path.Base(word)) })
	if start < 0 || slices.Contains([]string{"echo", "printf"}, words[0]) || slices.ContainsFunc(words, func(w string) bool { return w == "-E" || w == "-M" || w == "-MM" }) {
		return nil
	}
	absolute := func(p string) string { return inFolder(folder, p) }
	isCPP, language := compilerName.FindStringSubmatch(path.Base(words[start]))[2] != "", ""
	var all []command
	var flags []string
	for rest := words[start+1:]; len(rest) > 0; rest = rest[1:] {
		m := valueFlag.FindStringSubmatch(rest[0])
		if m != nil && m[2] == "" && len(rest) > 1 {
			rest, m[2] = rest[1:], rest[1]
		}
		switch {
		case m == nil && plainFlag.MatchString(rest[0]):
			flags = append(flags, rest[0])
		case m == nil && isUnit(rest[0]) && !strings.HasPrefix(rest[0], "-"):
			all = append(all, command{source: absolute(rest[0]), isCPP: language == "c++" || language != "c" && (isCPP || kit.HasExtension(rest[0], cppSources))})
		case m == nil || m[2] == "" || m[1] == "-o" || strings.HasPrefix(m[1], "-M"):
		case m[1] == "-x":
			language = m[2]
		case m[1] == "-D" || m[1] == "-U":
			flags = append(flags, m[1]+m[2])
		case m[1] == "-include":
			flags = append(flags, "-iquote"+folder, m[1]+m[2])
		default:
			flags = append(flags, m[1]+absolute(m[2]))
		}
	}
	for i := range all {
		all[i].flags = flags
	}
	return all
}

func inFolder(folder, p string) string {
	if path.IsAbs(p) {
		return path.Clean(p)
	}
	return path.Join(folder, p)
}

var changesFolder = regexp.MustCompile("^g?make(?:\\[\\d+\\])?: (Entering|Leaving) directory ['`](.*)'$")

// commandsIn reads the lines for the shell that Make prints, with the folders that it says it is in.
func commandsIn(script, folder string) []command {
	var all []command
	folders := []string{folder}
	for line := range strings.SplitSeq(strings.ReplaceAll(script, "\\\n", " "), "\n") {
		if m := changesFolder.FindStringSubmatch(line); m != nil && m[1] == "Entering" {
			folders = append(folders, m[2])
		} else if m != nil && len(folders) > 1 {
			folders = folders[:len(folders)-1]
		}
		words, _ := shlex.Split(line) // a line that cannot be read has no command
		here := folders[len(folders)-1]
		for len(words) > 0 {
			var one []string
			one, words = cutCommand(words)
			if len(one) == 2 && strings.TrimLeft(one[0], "(") == "cd" {
				here = inFolder(here, one[1])
			}
			all = append(all, commandsOf(one, here)...)
		}
	}
	return all
}

// cutCommand splits a line's words after its first command.
func cutCommand(words []string) (first, rest []string) {
	for i, word := range words {
		if slices.Contains([]string{"&&", "||", "|", ";"}, word) {
			return words[:i], words[i+1:]
		}
		if last, ends := strings.CutSuffix(word, ";"); ends && !strings.HasPrefix(word, "-D") {
			return append(slices.Clone(words[:i]), last), words[i+1:]
		}
	}
	return words, nil
}

var needsQuotes = regexp.MustCompile(`[^\w=+./,-]`)

// quoted joins words for the shell.
func quoted(words []string) string {
	words = slices.Clone(words)
	for i, word := range words {
		if needsQuotes.MatchString(word) {
			words[i] = packages.Quoted(word)
		}
	}
	return strings.Join(words, " ")
}
