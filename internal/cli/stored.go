package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
	"github.com/buildgate/buildgate/internal/report"
)

// This file has the commands that take the id of one of the service's builds or batches.

func isBatchID(id string) bool { return strings.HasPrefix(id, "batch_") }

// cleanID takes an id as it may have been pasted. The service makes them in lower case.
func cleanID(id string) (string, error) {
	if id = strings.ToLower(strings.TrimSpace(id)); !isBatchID(id) && !strings.HasPrefix(id, "b_") {
		return "", usagef("%q is not the id of a build (b_…) or of a batch (batch_…); 'gate list' has them", id)
	}
	return id, nil
}

func showCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Print one of the service's builds, or a batch's progress",
		Long: `Print one of the service's builds as 'gate build' would, or a batch's progress.

It exits with 0 whatever the verdict is. With --wait, it waits for a build's verdict and exits as 'gate build' would.`,
		Example: `  gate show b_01jq4x…
  gate show b_01jq4x… --wait --format sarif`,
		Args: cobra.ExactArgs(1),
	}
	printer := bindPrinter(cmd, console)
	wait := cmd.Flags().Bool("wait", false, "wait for the build to end, and exit with its verdict")
	return withService(cmd, func(service *client.Client, args []string) error {
		ctx, read := cmd.Context(), service.Get
		id, err := cleanID(args[0])
		switch {
		case err != nil:
			return err
		case isBatchID(id) && (*wait || printer.format != "text" && printer.format != "json"):
			return usagef("a batch is shown as it stands, as text or json; 'gate list --batch %s' has its builds", id)
		case isBatchID(id):
			return printer.refusal(showBatch(ctx, service, id, printer))
		case *wait:
			read = service.Wait
		}
		build, err := read(ctx, id)
		if err != nil {
			return printer.refusal(err)
		}
		err = printer.builds(answer{Build: build, files: sync.OnceValues(func() ([]api.File, error) { return service.Files(ctx, id) })})
		if _, printed := errors.AsType[exitCode](err); printed && !*wait {
			return nil
		}
		return err
	})
}

func showBatch(ctx context.Context, service *client.Client, id string, p *printer) error {
	batch, err := service.GetBatch(ctx, id)
	if err != nil {
		return err
	}
	return new(listFormat(p.format)).print(p.console, batch, batchHeader, [][]string{batchRow(batch)})
}

func cancelCommand(console *console) *cobra.Command {
	return forEachID(console, &cobra.Command{
		Use:   "cancel ID...",
		Short: "Stop builds or batches on the service; one that has ended stays as it is",
	}, func(ctx context.Context, service *client.Client, id string) (string, error) {
		if isBatchID(id) {
			batch, err := service.CancelBatch(ctx, id)
			return batchStatus(batch), err
		}
		build, err := service.Cancel(ctx, id)
		return string(build.Status), err
	})
}

func deleteCommand(console *console) *cobra.Command {
	return forEachID(console, &cobra.Command{
		Use:   "delete ID...",
		Short: "Stop builds or batches on the service, and erase them",
		Long: `Stop builds or batches on the service, and erase them with the files that no other build needs.

A round has its base's files, so to erase a file delete its rounds too, and theirs in turn.
'gate list --base ID' has one build's.`,
	}, func(ctx context.Context, service *client.Client, id string) (string, error) {
		if isBatchID(id) {
			return "deleted", service.DeleteBatch(ctx, id)
		}
		return "deleted", service.Delete(ctx, id)
	})
}

// forEachID makes a command that acts on each id, and prints what became of it. An unknown id does not stop the others.
func forEachID(console *console, cmd *cobra.Command, act func(context.Context, *client.Client, string) (string, error)) *cobra.Command {
	cmd.Args = cobra.MinimumNArgs(1)
	return withService(cmd, func(service *client.Client, ids []string) (outcome error) {
		for i, id := range ids {
			var err error
			if ids[i], err = cleanID(id); err != nil {
				return err
			}
		}
		for _, id := range ids {
			state, err := act(cmd.Context(), service, id)
			if refusal, ok := errors.AsType[*api.Refusal](err); ok && refusal.Reason == api.ReasonNotFound {
				console.say("%s", refusal.Detail)
				outcome = exitRefused
				continue
			} else if err != nil {
				return err
			}
			if err := console.print(fmt.Appendf(nil, "%s %s\n", report.Line(id), report.Line(state))); err != nil && !errors.Is(err, errOutputClosed) {
				return err
			}
		}
		return outcome
	})
}
