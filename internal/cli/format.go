package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/report"
)

// format is the value of --format.
type format string

var formats = []string{"text", "json", "sarif", "feedback", "junit"}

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
}

func bindPrinter(cmd *cobra.Command, console *console) *printer {
	p := &printer{console: console, format: "text"}
	f := cmd.Flags()
	f.VarP(&p.format, "format", "f", strings.Join(formats, ", "))
	f.StringVar(&p.feedback.Author, "feedback-for", "", "with --format feedback: only what concerns this `AUTHOR`")
	f.IntVar(&p.feedback.MaxChars, "max-chars", report.DefaultMaxChars, "with --format feedback: the most characters to print")
	completeWith(cmd, "format", formats...)
	return p
}

// refusal prints a refusal as the API would if JSON was asked for. It returns any other error as it is.
func (p *printer) refusal(err error) error {
	refusal, ok := errors.AsType[*api.Refusal](err)
	if !ok || p.format != "json" {
		return err
	}
	return p.finish(exitForRefusal(refusal))(report.JSON(refusal))
}

// build prints a build and returns its exit code.
func (p *printer) build(build api.Build, files func() ([]api.File, error), root string) error {
	source := report.SourceOf(files)
	finish := p.finish(exitForStatus(build.Status))
	switch p.format {
	case "json":
		return finish(report.JSON(build))
	case "sarif":
		return finish(report.SARIF(build))
	case "junit":
		return finish(report.JUnit(build))
	case "feedback":
		if p.feedback.Author != "" {
			p.feedback.Authors = report.AuthorsOf(build, files)
		}
		return finish([]byte(report.Feedback(build, source, p.feedback)), nil)
	}
	if build.Run != nil {
		if err := p.program(build.Run); err != nil {
			return err
		}
	}
	if p.programFirst {
		_, err := fmt.Fprint(p.console, report.Text(build, source, report.TextOptions{Color: coloured(p.console.errIsTTY), Root: root}))
		return finish(nil, err)
	}
	return finish([]byte(report.Text(build, source, report.TextOptions{Color: coloured(p.console.outIsTTY), Root: root})), nil)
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
