package cli

import (
	"context"
	"sync"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/report"
)

// oneBuild is what build, run and test share.
type oneBuild struct {
	console    *console
	printer    *printer
	submission *submissionFlags
	gate       *gateSettings
	// ended, unless it is nil, gets the build before it is printed. Its error takes the place of the report.
	ended func(api.Build) error
}

func bindOneBuild(cmd *cobra.Command, console *console) oneBuild {
	cmd.Flags().SortFlags = false
	b := oneBuild{console: console, printer: bindPrinter(cmd, console), submission: bindSubmission(cmd), gate: bindGate(cmd)}
	b.gate.bindKeepWarm(cmd.Flags())
	return b
}

func buildCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build PATH...",
		Short: "Build a folder or files, and print the verdict",
		Long: `Build a folder or files, and print the verdict.

In a folder, gate honours .gitignore, skips .git and the toolchain's output folders, and follows no link out of it.
A project file named alone stands for its folder. With no project file, gate supplies one.`,
		Example: `  gate build .
  gate build cart/ prices/ --warnings-as-errors
  gate build src --watch
  gate build src --format sarif > build.sarif
  gate build src --author 'Cart/**=cart-agent' --format feedback --feedback-for cart-agent
  gate build --request submission.json --format json`,
	}
	var request string
	cmd.Flags().StringVar(&request, "request", "", "build the submission in this JSON `FILE`; - is standard input")
	watch := cmd.Flags().Bool("watch", false, "build again whenever the files change, until interrupted")
	b := bindOneBuild(cmd, console)
	b.gate.executor.BindHost(cmd.Flags())

	cmd.Args = func(_ *cobra.Command, paths []string) error {
		switch {
		case request != "" && len(paths) > 0:
			return usagef("give either paths or --request, not both")
		case *watch && len(paths) == 0:
			return usagef("--watch needs a folder or files to watch, such as 'gate build . --watch'")
		case request == "" && len(paths) == 0 && b.submission.base == "":
			return usagef("name a folder or files to build, such as 'gate build .'")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if *watch {
			return b.printer.refusal(b.watch(cmd.Context(), paths))
		}
		if request != "" {
			return b.printer.refusal(b.buildRequest(cmd.Context(), request))
		}
		return b.printer.refusal(b.buildPaths(cmd.Context(), paths, nil))
	}
	return cmd
}

func (b oneBuild) buildPaths(ctx context.Context, paths []string, run *api.Run) error {
	submission, root, err := b.submission.read(ctx, b.console, paths, b.gate.policy)
	if err != nil {
		return err
	}
	submission.Run = run
	return b.submit(ctx, submission, root)
}

func (b oneBuild) submit(ctx context.Context, submission api.Submission, root string) error {
	body, err := report.JSONLine(submission)
	if err != nil {
		return err
	}
	return b.build(ctx, body, root)
}

// buildRequest passes the file's bytes on as they are, unless a flag changes the submission.
func (b oneBuild) buildRequest(ctx context.Context, name string) error {
	file, err := b.console.open(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	body, refusal := buildgate.ReadBody(file, -1, b.gate.policy)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if refusal != nil {
		return refusal
	}
	if b.submission.given() {
		submission, refusal := buildgate.Decode(body, b.gate.policy)
		if refusal != nil {
			return refusal
		}
		if err := b.submission.apply(&submission); err != nil {
			return err
		}
		body, err = report.JSONLine(submission)
		if err != nil {
			return err
		}
	}
	return b.build(ctx, body, "")
}

func (b oneBuild) build(ctx context.Context, body []byte, root string) error {
	if !b.gate.keepsWarm() {
		return b.gate.with(ctx, b.console, oneOff, func(g gate) error { return b.buildOn(ctx, g, body, root) })
	}
	client, err := b.gate.warmClient(b.console)
	if err != nil {
		return err
	}
	return b.buildOn(ctx, client, body, root)
}

func (b oneBuild) buildOn(ctx context.Context, g builder, body []byte, root string) error {
	stop := b.console.showProgress(building)
	build, err := g.BuildJSON(ctx, body)
	stop()
	if err == nil && b.ended != nil {
		err = b.ended(build)
	}
	if err != nil {
		return err
	}
	return b.printer.build(build, sync.OnceValues(func() ([]api.File, error) { return g.Files(ctx, build.ID) }), root)
}
