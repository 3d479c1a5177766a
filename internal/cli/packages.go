package cli

import (
	"errors"
	"fmt"
	"io"
	"log/slog"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/executor/fetch"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

// packagesCommand works on the default toolchain's packages, since no other takes any from the feed.
func packagesCommand(console *console) *cobra.Command {
	language := registry.Languages[0]
	return group("packages", "Fill and list the offline package feed",
		addPackagesCommand(console, language), listPackagesCommand(console, language.Feed))
}

func addPackagesCommand(console *console, language toolchain.Language) *cobra.Command {
	s, help := setup.DefaultSettings(), language.Feed.Help()
	var sources []string
	var set string
	cmd := &cobra.Command{
		Use:     "add " + help.Arguments,
		Short:   "Add packages, with their dependencies, to the offline feed",
		Long:    "Add packages, with their dependencies, to the offline feed (GATE_FEED_DIR).\n\n" + help.Description,
		Example: help.Example,
		Args: func(cmd *cobra.Command, args []string) error {
			if set != "" {
				return nil
			}
			return cobra.MinimumNArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if set != "" {
				members, err := language.Feed.Set(set, sources)
				if err != nil {
					return usageError{err}
				}
				args = append(members, args...)
			}
			fetches := make([]toolchain.Fetch, len(args))
			for i, arg := range args {
				fetches[i], err = language.Feed.Plan(arg, sources)
				if err != nil {
					return usageError{err}
				}
			}
			options := executor.Options{Defaults: buildgate.DefaultPolicy().Defaults, Log: console.warnings()}
			e, err := executor.Open(cmd.Context(), s, options)
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, e.Close()) }()
			var outcome error
			for i, planned := range fetches {
				added, err := fetch.Add(cmd.Context(), e, language, planned, console)
				if errors.Is(err, fetch.ErrNotFetched) {
					console.say("%s: %v", args[i], err)
					outcome = exitFailed
					continue // a source may have only some of a set, and those are of use without the rest
				}
				if err == nil && len(added) == 0 {
					console.say("%s: the feed already has all that it needs", args[i])
				}
				if err := errors.Join(err, printPackages(console, "added ", added)); err != nil {
					return err
				}
			}
			return outcome
		},
	}
	s.Bind(cmd.Flags())
	cmd.Flags().StringArrayVar(&sources, "source", nil, help.Source)
	cmd.Flags().StringVar(&set, "set", "", help.Set)
	return cmd
}

func listPackagesCommand(console *console, feed toolchain.Feed) *cobra.Command {
	s := setup.DefaultSettings()
	cmd := &cobra.Command{
		Use: "list", Short: "List the packages in the offline feed", Example: "  gate packages list", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			packages, err := feed.List(s.FeedDir)
			return errors.Join(err, printPackages(console, "", packages))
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
func (c *console) warnings() *slog.Logger { return warningsTo(c) }

func warningsTo(w io.Writer) *slog.Logger {
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: withoutTime}))
}
