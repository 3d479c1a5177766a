package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/buildgate/buildgate/api"
)

// Build submits and returns the ended build. If ctx ends first, Build cancels the build on the service.
func (c *Client) Build(ctx context.Context, submission api.Submission) (api.Build, error) {
	body, err := encode(submission)
	if err != nil {
		return api.Build{}, err
	}
	return c.BuildJSON(ctx, body)
}

// BuildJSON is [Client.Build] for a submission that is JSON already. The service gets those very bytes.
func (c *Client) BuildJSON(ctx context.Context, body []byte) (api.Build, error) {
	return c.BuildWatched(ctx, body, nil)
}

// BuildWatched is [Client.BuildJSON], and shows watch the build about once a second until it has ended. watch may be nil.
func (c *Client) BuildWatched(ctx context.Context, body []byte, watch func(api.Build)) (api.Build, error) {
	// Most builds end within this first wait. It is short because the id, which a cancel needs, comes only after it.
	build, err := c.submit(ctx, body, waitFor(time.Second))
	if err != nil || build.Status.Ended() {
		return build, err
	}
	ended, err := c.wait(ctx, build.ID, watch)
	if err == nil {
		return ended, nil
	}
	if ctx.Err() != nil {
		late, release := withGrace(ctx)
		defer release()
		if _, cancelErr := c.Cancel(late, build.ID); cancelErr != nil {
			err = errors.Join(err, fmt.Errorf("%w: %w", ErrLeftRunning, cancelErr))
		}
	}
	return build, fmt.Errorf("build %s: %w", build.ID, err)
}

// ErrLeftRunning says that an interrupted call could not cancel its build or batch.
var ErrLeftRunning = errors.New("it could not be cancelled, and may still be running")

// Submit queues a build and returns at once.
func (c *Client) Submit(ctx context.Context, submission api.Submission) (api.Build, error) {
	body, err := encode(submission)
	if err != nil {
		return api.Build{}, err
	}
	return c.submit(ctx, body, nil)
}

// encode does not escape < and >, which would make a project file or generic code several times its size.
func encode(submission api.Submission) ([]byte, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(submission)
	return body.Bytes(), err
}

func (c *Client) submit(ctx context.Context, body []byte, query url.Values) (api.Build, error) {
	return call[api.Build](ctx, c, request{
		method: http.MethodPost, path: []string{"builds"}, query: query, key: idempotencyKey(ctx),
		body: io.NewSectionReader(bytes.NewReader(body), 0, int64(len(body))), contentType: "application/json",
	})
}

// Get returns a build as it is now.
func (c *Client) Get(ctx context.Context, id string) (api.Build, error) {
	return call[api.Build](ctx, c, get(nil, "builds", id))
}

// Wait returns a build once it has ended. If ctx ends first, the build goes on.
func (c *Client) Wait(ctx context.Context, id string) (api.Build, error) { return c.wait(ctx, id, nil) }

func (c *Client) wait(ctx context.Context, id string, watch func(api.Build)) (api.Build, error) {
	patience := longPoll
	if watch != nil {
		patience = time.Second
	}
	for {
		next := time.After(minPoll)
		build, err := call[api.Build](ctx, c, get(waitFor(patience), "builds", id))
		if err != nil || build.Status.Ended() {
			return build, err
		}
		if watch != nil {
			watch(build)
		}
		<-next
	}
}

// minPoll keeps a loop of waits from spinning on a service that answers them at once, as it does while it shuts down.
const minPoll = 100 * time.Millisecond

// Cancel stops a queued or running build. An ended one is returned as it is.
func (c *Client) Cancel(ctx context.Context, id string) (api.Build, error) {
	return call[api.Build](ctx, c, request{method: http.MethodPost, path: []string{"builds", id, "cancel"}})
}

// Delete stops a build if need be, and erases it with the files that no other build needs. If the answer to a first try
// was lost, the refusal of the next is [api.ReasonNotFound].
func (c *Client) Delete(ctx context.Context, id string) error {
	_, err := c.fetch(ctx, request{method: http.MethodDelete, path: []string{"builds", id}})
	return err
}

// Filter picks builds. Its zero value picks the newest.
type Filter struct {
	Status api.Status
	Labels map[string]string
	Batch  string // only this batch's builds
	Base   string // only the rounds on this build
	Limit  int
	Cursor string // the Next of the page before
}

// List returns a page of builds, newest first.
func (c *Client) List(ctx context.Context, filter Filter) (api.BuildList, error) {
	query := optional(
		"status", string(filter.Status), "batch", filter.Batch, "base", filter.Base, "cursor", filter.Cursor, "limit", positive(filter.Limit))
	for key, value := range filter.Labels {
		query.Add("label", key+":"+value)
	}
	return call[api.BuildList](ctx, c, get(query, "builds"))
}

// FeedbackOptions tune [Client.Feedback].
type FeedbackOptions struct {
	Author   string // only the diagnostics that concern this author
	MaxChars int    // zero means the service's default
}

// Feedback returns a build's verdict as text for a model's next prompt.
func (c *Client) Feedback(ctx context.Context, id string, options FeedbackOptions) (string, error) {
	query := optional("author", options.Author, "max_chars", positive(options.MaxChars))
	text, err := c.fetch(ctx, get(query, "builds", id, "feedback"))
	return string(text), err
}

// FeedbackByAuthor returns every author's feedback in one call. A maxChars of zero means the service's default.
func (c *Client) FeedbackByAuthor(ctx context.Context, id string, maxChars int) (api.Feedback, error) {
	r := get(optional("max_chars", positive(maxChars)), "builds", id, "feedback")
	r.accept = "application/json"
	return call[api.Feedback](ctx, c, r)
}

// SARIF returns a build's diagnostics as a SARIF 2.1.0 log.
func (c *Client) SARIF(ctx context.Context, id string) ([]byte, error) {
	return c.fetch(ctx, get(nil, "builds", id, "sarif"))
}

// JUnit returns a build and its tests as JUnit XML.
func (c *Client) JUnit(ctx context.Context, id string) ([]byte, error) {
	return c.fetch(ctx, get(nil, "builds", id, "junit"))
}

// Files returns all of a build's files, those from its base too.
func (c *Client) Files(ctx context.Context, id string) ([]api.File, error) {
	list, err := call[api.FileList](ctx, c, get(nil, "builds", id, "files"))
	return list.Files, err
}

// Toolchains returns what the service can build with, and its limits.
func (c *Client) Toolchains(ctx context.Context) (api.Toolchains, error) {
	return call[api.Toolchains](ctx, c, get(nil, "toolchains"))
}

// optional returns a query of the names and values in pairs, without those whose value is empty.
func optional(pairs ...string) url.Values {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			query.Set(pair[0], pair[1])
		}
	}
	return query
}

func positive(n int) string {
	if n <= 0 {
		return ""
	}
	return strconv.Itoa(n)
}
