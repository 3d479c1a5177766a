package cli

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
)

// largestPage is the most that the service lists in one answer.
const largestPage = 200

func listCommand(console *console) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the service's builds or batches, newest first",
		Example: `  gate list --status failed --label task=shop-42
  gate list --batches`,
		Args: cobra.NoArgs,
	}
	filter, format := client.Filter{Labels: map[string]string{}}, bindListFormat(cmd)
	f := cmd.Flags()
	f.StringVar((*string)(&filter.Status), "status", "", "only builds that are queued, running, passed, failed, error or cancelled")
	f.StringVar(&filter.Batch, "batch", "", "only the builds of the batch with this `ID`")
	f.StringVar(&filter.Base, "base", "", "only the rounds on the build with this `ID`")
	labels := f.StringArray("label", nil, "only builds with this `KEY=VALUE`; it can be repeated")
	limit := f.IntP("limit", "n", 20, "the most to list")
	batches := f.Bool("batches", false, "list batches, and not builds")
	for _, name := range []string{"status", "batch", "base", "label"} {
		cmd.MarkFlagsMutuallyExclusive("batches", name)
	}
	completeWith(cmd, "status", "queued", "running", "passed", "failed", "error", "cancelled")
	return withService(cmd, func(service *client.Client, _ []string) error {
		for _, label := range *labels {
			key, value, ok := strings.Cut(label, "=")
			if !ok {
				return usagef("--label %q must be KEY=VALUE", label)
			}
			filter.Labels[key] = value
		}
		if *limit < 1 {
			return usagef("--limit must be at least 1")
		}
		if *batches {
			list, err := listBatches(cmd.Context(), service, *limit)
			if err != nil {
				return err
			}
			return format.print(console, list, batchHeader, rowsOf(list.Batches, batchRow))
		}
		list, err := listBuilds(cmd.Context(), service, filter, *limit)
		if err != nil {
			return err
		}
		return format.print(console, list, buildHeader, rowsOf(list.Builds, buildRow))
	})
}

func listBuilds(ctx context.Context, service *client.Client, filter client.Filter, limit int) (api.BuildList, error) {
	all := api.BuildList{Builds: []api.Build{}}
	for more := true; more; more = all.Next != "" && len(all.Builds) < limit {
		filter.Cursor, filter.Limit = all.Next, min(limit-len(all.Builds), largestPage)
		page, err := service.List(ctx, filter)
		if err != nil {
			return all, err
		}
		all.Builds, all.Next = append(all.Builds, page.Builds...), page.Next
	}
	return all, nil
}

func listBatches(ctx context.Context, service *client.Client, limit int) (api.BatchList, error) {
	all := api.BatchList{Batches: []api.Batch{}}
	for more := true; more; more = all.Next != "" && len(all.Batches) < limit {
		page, err := service.ListBatches(ctx, min(limit-len(all.Batches), largestPage), all.Next)
		if err != nil {
			return all, err
		}
		all.Batches, all.Next = append(all.Batches, page.Batches...), page.Next
	}
	return all, nil
}

func rowsOf[T any](items []T, row func(T) []string) (rows [][]string) {
	for _, item := range items {
		rows = append(rows, row(item))
	}
	return rows
}

const (
	buildHeader = "ID CREATED TOOLCHAIN STATUS ERRORS TIME REF"
	batchHeader = "ID CREATED STATUS DONE PASSED FAILED REFUSED FAULTS CANCELLED"
)

func buildRow(b api.Build) []string {
	var errors, took string
	if b.Status.Ended() {
		errors, took = fmt.Sprint(b.Counts.Errors), (time.Duration(b.Timings.TotalMS) * time.Millisecond).String()
	}
	return []string{b.ID, b.CreatedAt.Format(time.RFC3339), b.Toolchain, string(b.Status), errors, took, b.Ref}
}

func batchRow(b api.Batch) []string {
	row := []string{b.ID, b.CreatedAt.Format(time.RFC3339), batchStatus(b), fmt.Sprintf("%d/%d", b.Done, b.Total)}
	for _, n := range []int{b.Counts.Passed, b.Counts.Failed, b.Counts.Refused, b.Counts.Error, b.Counts.Cancelled} {
		row = append(row, fmt.Sprint(n))
	}
	return row
}

func batchStatus(b api.Batch) string {
	switch {
	case b.Cancelled:
		return "cancelled"
	case b.Ended():
		return "ended"
	}
	return "running"
}
