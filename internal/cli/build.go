package cli

import (
	"context"
	"sync"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/cli/folder"
	"github.com/buildgate/buildgate/internal/report"
)

// oneBuild is what build, run and test share.
type oneBuild struct {
	console    *console
	printer    *printer
	submission *submissionFlags
	reading    *readingFlags
	patch      *patchFlags
	gate       *gateSettings
	// base is the build that the named paths go over, once withBase has read it.
	base *folder.Base
	// ended, unless it is nil, gets the build before it is printed. Its error takes the place of the report.
	ended func(api.Build) error
}

func bindOneBuild(cmd *cobra.Command, console *console) oneBuild {
	cmd.Flags().SortFlags = false
	b := oneBuild{console: console, printer: bindPrinter(cmd, console), reading: bindReading(cmd), submission: bindSubmission(cmd)}
	b.patch, b.gate = bindPatch(cmd.Flags()), bindGate(cmd)
	b.gate.bindKeepWarm(cmd.Flags())
	return b
}

func buildCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "build PATH...",
		Short: "Build a folder, a project or files, and print the verdict",
		Long: `Build a folder, a project or files, and print the verdict.

In a folder, gate honours .gitignore, skips .git and the toolchain's output folders, and follows no link out of it.
It leaves out, and names, secrets such as .env and large files that no build reads.
A project file named alone stands for its folder, with the projects that it refers to and the settings
above it in its repository. With no project file, gate supplies one.

With --base, what you name keeps its place in the base, and a folder replaces the base's files under it.
--patch applies a diff to the base, and changes none of your files. With no --base, PATH is built first, to be the base.`,
		Example: `  gate build .
  gate build cart/ prices/ --warnings-as-errors
  gate build . --exclude samples
  gate build --changed $(git diff --name-only main) --format github
  gate build . --patch fix.diff
  gate build src --watch
  gate build src --format sarif > build.sarif
  gate build src --author 'Cart/**=cart-agent' --format feedback --feedback-for cart-agent
  gate build --request submission.json --format json`,
	}
	var request string
	cmd.Flags().StringVar(&request, "request", "", "build the submission in this JSON `FILE`; - is standard input")
	watch := cmd.Flags().Bool("watch", false, "build again whenever the files change, until interrupted")
	changed := cmd.Flags().Bool("changed", false, "take each PATH for a file that has changed, and build the projects that own them")
	b := bindOneBuild(cmd, console)
	b.gate.executor.BindHost(cmd.Flags())

	cmd.Args = func(_ *cobra.Command, paths []string) error {
		switch {
		case request != "" && len(paths) > 0:
			return usagef("give either paths or --request, not both")
		case request != "" && len(b.reading.exclude) > 0:
			return usagef("--exclude is for folders and projects, and not for --request")
		case *changed && (*watch || request != "" || b.submission.base != "" || b.submission.entry != ""):
			return usagef("--changed chooses what to build, so it does not go with --watch, --request, --base or --entry")
		case b.patch.given() && (*watch || *changed || request != ""):
			return usagef("--patch does not go with --watch, --changed or --request")
		case *changed:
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
		if *changed {
			return b.printer.refusal(b.buildChanged(cmd.Context(), paths))
		}
		if request != "" {
			b.printer.names.onlyGiven = true
			return b.printer.refusal(b.buildRequest(cmd.Context(), request))
		}
		return b.printer.refusal(b.buildPaths(cmd.Context(), paths, nil))
	}
	return cmd
}

func (b oneBuild) buildPaths(ctx context.Context, paths []string, run *api.Run) error {
	d, err := b.read(ctx, paths)
	if err != nil {
		return err
	}
	if d.Run = run; run != nil {
		run.Entry = d.from.Path(run.Entry)
	}
	return b.submit(ctx, d)
}

func (b oneBuild) submit(ctx context.Context, d draft) error {
	return b.withBuilder(ctx, func(g builder) error {
		if b.patch.given() {
			return b.print(b.buildPatched(ctx, g, d))
		}
		return b.print(b.buildDraft(ctx, g, d))
	})
}

// buildRequest passes the file's bytes on as they are, unless a flag changes the submission.
func (b oneBuild) buildRequest(ctx context.Context, name string) error {
	file, err := b.console.open(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	body, refusal := decode.ReadBody(file, -1, b.gate.policy)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if refusal != nil {
		return refusal
	}
	if b.submission.given() {
		submission, refusal := decode.Decode(body, b.gate.policy)
		if refusal != nil {
			return refusal
		}
		if err := b.submission.apply(&submission, folder.Tree{}); err != nil {
			return err
		}
		body, err = report.JSONLine(submission)
		if err != nil {
			return err
		}
	}
	return b.withBuilder(ctx, func(g builder) error { return b.print(b.buildOn(ctx, g, body)) })
}

func (b oneBuild) withBuilder(ctx context.Context, use func(builder) error) error {
	if !b.gate.keepsWarm() {
		return b.gate.with(ctx, b.console, oneOff, func(g gate) error { return use(g) })
	}
	client, err := b.gate.warmClient(b.console)
	if err != nil {
		return err
	}
	return use(client)
}

func (b oneBuild) buildDraft(ctx context.Context, g builder, d draft) (answer, error) {
	body, err := report.JSONLine(d.Submission)
	if err != nil {
		return answer{}, err
	}
	got, err := b.buildOn(ctx, g, body)
	got.from = d.from
	return got, err
}

func (b oneBuild) buildOn(ctx context.Context, g builder, body []byte) (answer, error) {
	watched, stop := b.console.watchBuild(ctx)
	build, err := g.BuildJSON(watched, body)
	stop()
	if err == nil && b.ended != nil {
		err = b.ended(build)
	}
	return answer{Build: build, files: sync.OnceValues(func() ([]api.File, error) { return g.Files(ctx, build.ID) })}, err
}

func (b oneBuild) print(got answer, err error) error {
	if err != nil {
		return err
	}
	return b.printer.builds(got)
}
