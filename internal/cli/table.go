package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/internal/report"
)

// table returns rows in columns, under a header. A cell can be a user's text, so none can break its row or steer a terminal.
func table(header string, rows [][]string) []byte {
	var text bytes.Buffer
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{strings.Fields(header)}, rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(report.Line(cell), "-")
		}
		_, _ = fmt.Fprintln(columns, strings.Join(cells, "\t")) // a buffer does not fail
	}
	_ = columns.Flush()
	return text.Bytes()
}

// listFormat is the value of --format for a list.
type listFormat string

func (f *listFormat) String() string { return string(*f) }
func (f *listFormat) Type() string   { return "format" }

func (f *listFormat) Set(value string) error {
	if value != "text" && value != "json" {
		return errors.New("the formats are text, json")
	}
	*f = listFormat(value)
	return nil
}

func bindListFormat(cmd *cobra.Command) *listFormat {
	format := listFormat("text")
	cmd.Flags().VarP(&format, "format", "f", "text, json")
	completeWith(cmd, "format", "text", "json")
	return &format
}

// print prints a list as its JSON, or as a table.
func (f *listFormat) print(console *console, list any, header string, rows [][]string) error {
	if *f == "text" {
		return console.print(table(header, rows))
	}
	text, err := report.JSON(list)
	return errors.Join(err, console.print(text))
}
