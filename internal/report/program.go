package report

import (
	"fmt"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/toolchain"
)

const maxFetchedListed = 20

// measures is empty for a build from before programs were measured.
func measures(run *api.RunResult) string {
	if run.MemoryKB == 0 {
		return ""
	}
	return fmt.Sprintf("%d ms of processor time, %.1f MiB of memory", run.CPUMS, float64(run.MemoryKB)/1024)
}

// runNotes returns whole lines on what a program left besides its output, and on what is missing from it.
func runNotes(run *api.RunResult) string {
	var b strings.Builder
	if run.Withheld {
		b.WriteString("The program's output is withheld, since it could have read a hidden file.\n")
	}
	if run.Files != nil {
		b.WriteString(fetched(*run.Files) + "\n")
	}
	if run.FilesOmitted {
		b.WriteString("Some files that matched were not fetched: they are too many, too large or unreadable.\n")
	}
	return b.String()
}

func fetched(files []api.File) string {
	if len(files) == 0 {
		return "No file was fetched."
	}
	var names []string
	for _, f := range files[:min(len(files), maxFetchedListed)] {
		content, _ := f.Bytes() // the gate encoded it
		names = append(names, fmt.Sprintf("%s (%s)", Line(f.Path), Count(len(content), "byte")))
	}
	if len(files) > len(names) {
		names = append(names, fmt.Sprintf("and %d more", len(files)-len(names)))
	}
	return "Fetched: " + strings.Join(names, ", ")
}

// program says what a run printed. stderr is what is left to show of its standard error.
func program(run *api.RunResult, stderr string) string {
	text := fmt.Sprintf("The program exited with %d.\n", run.ExitCode)
	if measures(run) != "" {
		text += "It used " + measures(run) + ".\n"
	}
	for _, stream := range [][2]string{{"stderr", stderr}, {"stdout", run.Stdout}} {
		if stream[1] != "" {
			text += "Its " + stream[0] + ":\n    " + indented(ends(stream[1], maxStreamChars), "    ") + "\n"
		}
	}
	return text + runNotes(run)
}

// ends keeps the start and the end of a long text, where a program says what it did and how it died.
func ends(text string, limit int) string {
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	return string(runes[:limit/2]) + "\n…\n" + string(runes[len(runes)-limit/2:])
}

// beforeCrash returns what a program printed before its runtime's report of a crash, which a placed error stands for.
func beforeCrash(language toolchain.Toolchain, stderr string) (before, what string) {
	if crash, found := language.ReadCrash(stderr, ""); found {
		return stderr[:crash.Start], crash.What
	}
	return stderr, ""
}

func isPlacedCrash(d api.Diagnostic) bool { return d.Code == api.CodeRunFailed && d.Path != "" }
