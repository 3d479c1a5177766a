package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/cli/defaults"
	"github.com/buildgate/buildgate/internal/report"
	"github.com/buildgate/buildgate/internal/settings"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

var (
	commandsWithDefaults = []string{"build", "run", "test"}
	// notARepositorys are flags that only whoever runs the command may give. So are the operator's settings: a repository
	// must not choose a service, a backend or a file to write.
	notARepositorys = strings.Fields("help request watch changed base base-folder delete patch patch-author repository allow-unsandboxed stdin fetch fetch-to")
	// hostPaths name files to read, and submittedPaths files or globs in the submission.
	hostPaths      = strings.Fields("cases script checker problem")
	submittedPaths = strings.Fields("exclude allow-uncompiled protect hidden-files entry run-entry")
	// harmless are the flags with which wrong code cannot be made to pass.
	harmless = strings.Fields("standard framework implicit-usings nullable unsafe type-check warnings-as-errors all-errors lane timeout cache")
)

// useDefaults gives the flags that the command line left alone their values from the repository's gate.toml.
func useDefaults(cmd *cobra.Command, args []string, console *console) error {
	if !slices.Contains(commandsWithDefaults, cmd.Name()) || cmd.Parent() != cmd.Root() || len(args) == 0 || cmd.ArgsLenAtDash() == 0 {
		return nil
	}
	file, err := defaults.Find(args[0])
	if file == nil {
		return err
	}
	known := map[string]*pflag.Flag{}
	for _, other := range cmd.Root().Commands() {
		if slices.Contains(commandsWithDefaults, other.Name()) {
			other.Flags().VisitAll(func(f *pflag.Flag) { known[f.Name] = f })
		}
	}
	given, chosen := givenFlags(cmd.Flags()), map[string]defaults.Entry{}
	shown := fromHere(filepath.Join(file.Folder, defaults.Name))
	var used []string
	for _, entry := range file.Entries {
		if err := checkDefault(entry.Flag, known); err != nil {
			return fmt.Errorf("%s: %w", shown, err)
		}
		if (entry.Command == "" || entry.Command == cmd.Name()) && cmd.Flags().Lookup(entry.Flag) != nil && !isOverruled(entry.Flag, given) {
			if _, isRepeated := chosen[entry.Flag]; !isRepeated {
				used = append(used, entry.Flag)
			}
			chosen[entry.Flag] = entry
		}
	}
	if judge := outsideJudge(cmd.Flags(), file); judge != "" {
		isHarmless := func(name string) bool { return slices.Contains(harmless, name) }
		if barred := slices.DeleteFunc(slices.Clone(used), isHarmless); len(barred) > 0 {
			console.say("ignoring %s in %s, which could loosen the tests of --%s", strings.Join(barred, ", "), report.Line(shown), judge)
		}
		used = slices.DeleteFunc(used, func(name string) bool { return !isHarmless(name) })
	}
	for _, name := range used {
		if err := setDefault(cmd.Flags(), file, chosen[name], args[0]); err != nil {
			return fmt.Errorf("%s: %s: %w", shown, name, err)
		}
	}
	if len(used) > 0 {
		console.say("%s sets %s", report.Line(shown), strings.Join(used, ", "))
	}
	return nil
}

// outsideJudge returns a given flag which shows that whoever wrote the file is being graded: it hides tests, or brings them
// from outside the file's folder.
func outsideJudge(flags *pflag.FlagSet, file *defaults.File) string {
	for _, name := range givenFlags(flags) {
		if name == "hidden-files" || name == "hidden-cases" || slices.Contains(hostPaths, name) && !file.Holds(flags.Lookup(name).Value.String()) {
			return name
		}
	}
	return ""
}

func givenFlags(flags *pflag.FlagSet) (names []string) {
	flags.Visit(func(f *pflag.Flag) { names = append(names, f.Name) })
	return names
}

func checkDefault(name string, known map[string]*pflag.Flag) error {
	f := known[name]
	if f == nil {
		if meant, found := text.Nearest(name, slices.Sorted(maps.Keys(known))); found {
			return fmt.Errorf("%q is no flag of build, run or test; did you mean %q?", name, meant)
		}
		return fmt.Errorf("%q is no flag of build, run or test", name)
	}
	if settings.IsSetting(f) || slices.Contains(notARepositorys, name) {
		return fmt.Errorf("%s is not a repository's to set; give it on the command line", name)
	}
	return nil
}

// isOverruled reports a default that the command line has given, or has made pointless. A round has its base's options.
func isOverruled(name string, given []string) bool {
	forCases := slices.Concat(flagsForCases, hostPaths)
	gave := func(names ...string) bool {
		return slices.ContainsFunc(given, func(one string) bool { return slices.Contains(names, one) })
	}
	return gave(name) || gave("base") && name != "exclude" || gave("changed") && name == "entry" ||
		slices.Contains(flagsForSuite, name) && gave(forCases...) || slices.Contains(forCases, name) && gave(flagsForSuite...) ||
		name == "report" && gave("command")
}

func setDefault(flags *pflag.FlagSet, file *defaults.File, entry defaults.Entry, named string) error {
	values := entry.Values
	switch _, takesSeveral := flags.Lookup(entry.Flag).Value.(pflag.SliceValue); {
	case entry.Flag == "command" && entry.IsList:
		line := ""
		for _, word := range values {
			line += packages.Quoted(word) + " "
		}
		values = []string{line}
	case entry.IsList && !takesSeveral:
		return errors.New("it takes one value, and not a list")
	}
	for _, value := range values {
		var err error
		isWithin := true
		if slices.Contains(hostPaths, entry.Flag) {
			value, err = file.Inside(value)
		} else if slices.Contains(submittedPaths, entry.Flag) {
			value, isWithin = fromNamed(file.Folder, named, value)
		}
		if err == nil && isWithin {
			err = flags.Set(entry.Flag, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fromNamed turns a path or a glob that starts at top into one that starts at the named folder, and reports whether it
// can mean anything there.
func fromNamed(top, named, glob string) (string, bool) {
	folder, _ := filepath.Abs(named) // it has been made absolute before
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		folder = filepath.Dir(folder)
	}
	below, _ := filepath.Rel(top, folder) // both are absolute
	if below == "." || !strings.Contains(strings.TrimSuffix(glob, "/"), "/") || strings.HasPrefix(glob, "**/") {
		return glob, true
	}
	return strings.CutPrefix(strings.TrimPrefix(glob, "./"), filepath.ToSlash(below)+"/")
}
