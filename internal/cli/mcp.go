package cli

import (
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/internal/cli/mcpserver"
	"github.com/buildgate/buildgate/internal/settings"
)

func mcpCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the gate to a model, as Model Context Protocol tools on stdio",
		Long: `Serve the gate to a model, as Model Context Protocol tools on standard input and output.

Sources come in a call's arguments. The tools read no file of this machine, but for folders below --mcp-roots.
Cancelling a call stops its build.`,
		Example: `  gate mcp
  gate mcp --mcp-tools build,run,test,feedback,toolchains --mcp-roots ~/src/shop`,
		Args: cobra.NoArgs,
	}
	cmd.Flags().SortFlags = false
	var allowed, roots []string
	settings.Bind(cmd.Flags(), func(f *pflag.FlagSet) {
		f.StringSliceVar(&allowed, "mcp-tools", []string{"build", "feedback"}, "the `TOOLS` to offer, of build, run, test, feedback and toolchains")
		f.StringSliceVar(&roots, "mcp-roots", nil, "the `FOLDERS` below which a call may name one to build; none by default")
	})
	completeWith(cmd, "mcp-tools", mcpserver.Tools()...)
	chosen := bindGate(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return chosen.with(cmd.Context(), console, many, func(g gate) error {
			folders, err := mcpserver.AllowFolders(roots, chosen.policy)
			if err != nil {
				return usageError{err}
			}
			server, err := mcpserver.New(g, allowed, folders, chosen.policy)
			if err != nil {
				return usageError{err}
			}
			if err := g.Start(); err != nil {
				return err
			}
			// An interrupt ends the input, and the end of the input cancels the calls in flight.
			return server.Run(cmd.Context(), &mcp.IOTransport{
				Reader: io.NopCloser(console.in), Writer: neverClosed{console.out}, MaxLineLength: int(chosen.policy.MaxBodyBytes()),
			})
		})
	}
	return cmd
}

type neverClosed struct{ io.Writer }

func (neverClosed) Close() error { return nil }
