package cli

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/executor"
	"github.com/buildgate/buildgate/internal/executor/fetch"
	"github.com/buildgate/buildgate/internal/executor/setup"
	"github.com/buildgate/buildgate/internal/report"
	"github.com/buildgate/buildgate/internal/toolchain/packages"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

func packagesCommand(console *console) *cobra.Command {
	return group("packages", "Fill and list the offline package feed", addPackagesCommand(console), listPackagesCommand(console))
}

func addPackagesCommand(console *console) *cobra.Command {
	s, usual := setup.DefaultSettings(), registry.Languages[0]
	help := usual.Feed.Help()
	adding := packageOrders{messages: console}
	var set string
	cmd := &cobra.Command{
		Use:   "add PATH | NAME[@VERSION]...",
		Short: "Add packages, with their dependencies, to the offline feed",
		Long: "Add packages, with their dependencies, to the offline feed (GATE_FEED_DIR). Running builds need no restart.\n\n" +
			"A PATH is a project's folder or manifest, in any language. Its lock files and your own registry settings are honoured.\n" +
			"A NAME needs --toolchain, unless it is .NET's.\n\nFor .NET, give " + help.Arguments + "\n" + help.Description,
		Example: "  gate packages add .\n  gate packages add --toolchain python requests@2.32.3\n" + help.Example,
		Args: func(cmd *cobra.Command, args []string) error {
			if set != "" {
				return nil
			}
			return cobra.MinimumNArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if set != "" {
				members, err := usual.Feed.Set(set, adding.sources)
				if err != nil {
					return usageError{err}
				}
				args = append(members, args...)
			}
			for _, arg := range args {
				if err := adding.plan(cmd.Context(), arg); err != nil {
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
			for _, order := range adding.orders {
				added, err := order.fill(cmd.Context(), e)
				if errors.Is(err, fetch.ErrNotFetched) || errors.Is(err, packages.ErrNotFound) || errors.Is(err, packages.ErrFailed) {
					console.say("%s: %v", order.what, err)
					outcome = exitFailed
					continue // a source may have only some of a set, and those are of use without the rest
				}
				if err == nil && len(added) == 0 {
					console.say("%s: the feed already has all that it needs", order.what)
				}
				if err := errors.Join(err, printPackages(console, "added ", added)); err != nil {
					return err
				}
			}
			return outcome
		},
	}
	s.Bind(cmd.Flags())
	cmd.Flags().StringVar(&adding.toolchain, "toolchain", "", "the toolchain whose packages these are; for a PATH, every one by default")
	cmd.Flags().StringArrayVar(&adding.sources, "source", nil, "a `URL` or a folder to fetch from, in place of your own registry settings")
	cmd.Flags().StringVar(&set, "set", "", help.Set)
	return cmd
}

func listPackagesCommand(console *console) *cobra.Command {
	s := setup.DefaultSettings()
	cmd := &cobra.Command{
		Use: "list", Short: "List the packages in the offline feed", Example: "  gate packages list", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			usual, err := registry.Languages[0].Feed.List(s.FeedDir)
			err = errors.Join(err, printPackages(console, "", usual))
			var listed []*packages.Ecosystem
			for _, language := range registry.Languages {
				if ecosystem := language.Packages; ecosystem != nil && !slices.Contains(listed, ecosystem) {
					listed = append(listed, ecosystem)
					feed := packages.Feed{Ecosystem: ecosystem, Dir: s.FeedDir}
					err = errors.Join(err, printPackages(console, ecosystem.Name+" ", feed.Added()))
				}
			}
			return err
		},
	}
	s.BindFeed(cmd.Flags())
	return cmd
}

func printPackages(console *console, prefix string, list []api.Package) error {
	var text []byte
	for _, p := range list {
		text = fmt.Appendf(text, "%s%s\n", prefix, report.Line(p.Name+"@"+p.Version))
	}
	return console.print(text)
}

// warnings returns a log that shows only what the user should act on.
func (c *console) warnings() *slog.Logger { return warningsTo(c) }

func warningsTo(w io.Writer) *slog.Logger {
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: withoutTime}))
}
