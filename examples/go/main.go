// This coordinator takes three authors whose contract has drifted to a green build. Each round it sends only the files
// that changed, and gives each author only their own errors. The authors are scripted; yours would be models.
//
//	GATE_URL=http://127.0.0.1:8080 GATE_TOKEN=… go run ./examples/go examples/shop
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
)

const maxRounds = 5

type author struct{ name, path string }

var authors = []author{{"design-agent", "Contracts.cs"}, {"pricing-agent", "Pricing.cs"}, {"checkout-agent", "Checkout.cs"}}

// write stands for a call to a model, with the feedback in its prompt.
func (a author) write(drafts, feedback string) (api.File, error) {
	draft := "drifted"
	if feedback != "" {
		draft = "mended"
	}
	content, err := os.ReadFile(filepath.Join(drafts, draft, a.path))
	return api.NewFile(a.path, content, a.name), err
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: go run ./examples/go examples/shop")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := coordinate(ctx, os.Args[1])
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func coordinate(ctx context.Context, drafts string) error {
	gate, err := client.New(os.Getenv("GATE_URL"), os.Getenv("GATE_TOKEN"))
	if err != nil {
		return err
	}
	// With the contract protected, no author can get a green build by changing it.
	submission := api.Submission{Protect: []string{"Contracts.cs"}, Options: api.Options{AllErrors: new(true)}}
	for _, a := range authors {
		file, err := a.write(drafts, "")
		if err != nil {
			return err
		}
		submission.Files = append(submission.Files, file)
	}

	for round := 1; round <= maxRounds; round++ {
		submission.Ref = fmt.Sprint("round-", round)
		build, err := gate.Build(ctx, submission)
		if err != nil {
			return err
		}
		fmt.Printf("round %d: %s, errors: %d\n", round, build.Status, build.Counts.Errors)
		if build.Status == api.StatusPassed {
			return nil
		}
		if build.Cause != api.CauseCode {
			return fmt.Errorf("build %s did not end on the code, so no author can mend it", build.ID)
		}
		submission = api.Submission{Base: build.ID}
		if submission.Files, err = revise(ctx, gate, build, drafts); err != nil {
			return err
		}
	}
	return errors.New("the build is still red")
}

// revise asks each author with an error for a new draft.
func revise(ctx context.Context, gate *client.Client, build api.Build, drafts string) ([]api.File, error) {
	var files []api.File
	for _, a := range authors {
		if !slices.ContainsFunc(build.Diagnostics, func(d api.Diagnostic) bool { return d.Author == a.name && d.Severity == api.SeverityError }) {
			continue
		}
		feedback, err := gate.Feedback(ctx, build.ID, client.FeedbackOptions{Author: a.name, MaxChars: 4000})
		if err != nil {
			return nil, err
		}
		fmt.Printf("\nto %s:\n%s\n", a.name, feedback)
		file, err := a.write(drafts, feedback)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}
