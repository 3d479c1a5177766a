package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/cli/folder"
	"github.com/buildgate/buildgate/internal/report"
)

// format is the value of --format.
type format string

var formats = []string{"text", "json", "sarif", "feedback", "junit", "github"}

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(value string) error {
	if !slices.Contains(formats, value) {
		return fmt.Errorf("the formats are %s", strings.Join(formats, ", "))
	}
	*f = format(value)
	return nil
}

// printer prints a build or a refusal in the format that was asked for.
type printer struct {
	console  *console
	format   format
	feedback report.FeedbackOptions
	// programFirst gives standard output to the program alone, and sends the text report to standard error.
	programFirst bool
	// repositoryPaths makes SARIF's paths start at the repository's top.
	repositoryPaths bool
	names           flagNames
}

func bindPrinter(cmd *cobra.Command, console *console) *printer {
	p := &printer{console: console, format: "text", names: flagNames{flags: cmd.Flags()}}
	f := cmd.Flags()
	f.VarP(&p.format, "format", "f", strings.Join(formats, ", "))
	f.StringVar(&p.feedback.Author, "feedback-for", "", "with --format feedback: only what concerns this `AUTHOR`")
	f.IntVar(&p.feedback.MaxChars, "max-chars", report.DefaultMaxChars, "with --format feedback: the most characters to print")
	f.BoolVar(&p.repositoryPaths, "repository-paths", false, "with --format sarif: give paths from the repository's top, as code scanning needs")
	completeWith(cmd, "format", formats...)
	return p
}

// refusal prints a refusal as the API would if JSON was asked for. Otherwise it returns it, in the command's own words.
// It returns any other error as it is.
func (p *printer) refusal(err error) error {
	refusal, ok := errors.AsType[*api.Refusal](err)
	switch {
	case !ok:
		return err
	case p.format != "json":
		return p.names.inRefusal(*refusal)
	}
	return p.finish(exitForRefusal(refusal))(report.JSON(refusal))
}

// answer is a build that has ended, with the place that its files were read from.
type answer struct {
	api.Build
	files func() ([]api.File, error)
	from  folder.Tree
}

// located asks the gate for the files only if none were read here.
func (a answer) located(inRepository bool) report.Located {
	located := report.Located{Build: a.Build, Entry: a.from.Entry}
	files := a.from.Files
	if len(files) == 0 || a.Base != "" {
		files, _ = a.files() // the verdict matters more than its places
	}
	for _, f := range files {
		if f.Path != a.from.Supplied {
			located.Files = append(located.Files, f.Path)
		}
	}
	if inRepository {
		located.Root = cmp.Or(a.from.InRepository, ".")
	}
	return located
}

// builds prints builds, and returns the highest of their exit codes.
func (p *printer) builds(all ...answer) error {
	code := exitPassed
	for i, a := range all {
		code = max(code, exitForStatus(a.Status))
		if p.format != "json" {
			all[i].Build = p.names.inBuild(a.Build)
		}
	}
	return p.finish(code)(p.render(all))
}

// render returns one document for SARIF and for JUnit, and otherwise one report after another.
func (p *printer) render(all []answer) (text []byte, err error) {
	var located []report.Located
	var builds []api.Build
	for _, a := range all {
		var more []byte
		switch p.format {
		case "sarif":
			located = append(located, a.located(p.repositoryPaths))
		case "junit":
			builds = append(builds, a.Build)
		default:
			more, err = p.renderOne(a)
		}
		if text = append(text, more...); err != nil {
			return nil, err
		}
	}
	switch p.format {
	case "sarif":
		return report.SARIF(located...)
	case "junit":
		return report.JUnit(builds...)
	}
	return text, nil
}

func (p *printer) renderOne(a answer) ([]byte, error) {
	source := report.SourceOf(a.files)
	switch p.format {
	case "json":
		return report.JSON(a.Build)
	case "github":
		return []byte(report.GitHub(a.located(true))), nil
	case "feedback":
		if p.feedback.Author != "" {
			p.feedback.Authors = report.AuthorsOf(a.Build, a.files)
		}
		return []byte(report.Feedback(a.Build, source, p.feedback)), nil
	}
	if a.Run != nil {
		if err := p.program(a.Run); err != nil {
			return nil, err
		}
	}
	options := report.TextOptions{Color: coloured(p.console.outIsTTY), Root: fromHere(a.from.Root)}
	if !p.programFirst {
		return []byte(report.Text(a.Build, source, options)), nil
	}
	options.Color = coloured(p.console.errIsTTY)
	_, err := fmt.Fprint(p.console, report.Text(a.Build, source, options))
	return nil, err
}

// finish returns a function that prints a rendered answer. A reader that has left does not change the exit code.
func (p *printer) finish(code exitCode) func([]byte, error) error {
	return func(text []byte, err error) error {
		if err == nil && len(text) > 0 {
			err = p.console.print(text)
		}
		if err != nil && !errors.Is(err, errOutputClosed) {
			return err
		}
		return code
	}
}

// program passes on what the program printed: unchanged to a file or a pipe, and as plain lines to a terminal.
func (p *printer) program(run *api.RunResult) error {
	show := func(text string, isTTY, reportFollows bool) []byte {
		if isTTY {
			text = report.Block(text)
		}
		if (isTTY || reportFollows) && text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		return []byte(text)
	}
	if err := p.console.print(show(run.Stdout, p.console.outIsTTY, !p.programFirst)); err != nil && !errors.Is(err, errOutputClosed) {
		return err
	}
	_, err := p.console.Write(show(run.Stderr, p.console.errIsTTY, p.programFirst))
	if run.Truncated {
		p.console.say("the program printed more than is kept")
	}
	return err
}
