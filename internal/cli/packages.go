package cli

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet/feed"
)

func packagesCommand(console *console) *cobra.Command {
	return group("packages", "Fill and list the offline NuGet feed", addPackagesCommand(console), listPackagesCommand(console))
}

func addPackagesCommand(console *console) *cobra.Command {
	s := executor.DefaultSettings()
	var sources []string
	cmd := &cobra.Command{
		Use:   "add NAME@VERSION|PROJECT.csproj|FILE.nupkg...",
		Short: "Add packages, with their dependencies, to the offline feed",
		Long: `Add packages, with their dependencies, to the offline feed (GATE_FEED_DIR).

NuGet fetches them in a container of its own, from its default source unless --source names others.
A .nupkg's dependencies are looked for beside it. Running workers see new packages within seconds.
A project file is evaluated with the network on, so give only one that you trust.`,
		Example: `  gate packages add Newtonsoft.Json@13.0.3
  gate packages add src/App/App.csproj --source ./vendor
  gate packages add out/My.Library.1.2.0.nupkg`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			requests := make([]feed.Request, len(args))
			for i, arg := range args {
				if requests[i], err = feed.NewRequest(arg, sources); err != nil {
					return usageError{err}
				}
			}
			e, err := executor.Open(cmd.Context(), s, executor.Options{Defaults: buildgate.DefaultPolicy().Defaults, Log: console.warnings()})
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, e.Close()) }()
			for i, request := range requests {
				added, err := e.AddPackages(cmd.Context(), request, console)
				if errors.Is(err, executor.ErrNotRestored) {
					console.say("%s: %v", args[i], err)
					return exitFailed
				}
				if err == nil && len(added) == 0 {
					console.say("%s: the feed already has all that it needs", args[i])
				}
				if err := errors.Join(err, printPackages(console, "added ", added)); err != nil {
					return err
				}
			}
			return nil
		},
	}
	s.Bind(cmd.Flags())
	cmd.Flags().StringArrayVar(&sources, "source", nil, "a folder of .nupkg files, or a feed's URL; may be repeated")
	return cmd
}

func listPackagesCommand(console *console) *cobra.Command {
	s := executor.DefaultSettings()
	cmd := &cobra.Command{
		Use: "list", Short: "List the packages in the offline feed", Example: "  gate packages list", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			contents, err := feed.Scan(s.FeedDir, feed.Contents{})
			return errors.Join(err, printPackages(console, "", contents.Packages))
		},
	}
	s.BindFeed(cmd.Flags())
	return cmd
}

func printPackages(console *console, prefix string, packages []api.Package) error {
	var text []byte
	for _, p := range packages {
		text = fmt.Appendf(text, "%s%s@%s\n", prefix, p.Name, p.Version)
	}
	return console.print(text)
}

// warnings returns a log that shows only what the user should act on.
func (c *console) warnings() *slog.Logger {
	return slog.New(slog.NewTextHandler(c, &slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: withoutTime}))
}
