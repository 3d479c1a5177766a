package client_test

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/client"
	"github.com/buildgate/buildgate/internal/gatetest"
)

// meddler lets a test change each answer of the real service on its way back.
type meddler func(*http.Response) error

func (m meddler) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if err := m(response); err != nil {
		return nil, errors.Join(err, response.Body.Close())
	}
	return response, nil
}

func connect(t *testing.T, meddle meddler) *client.Client {
	t.Helper()
	gatetest.SkipShort(t)
	var options []client.Option
	if meddle != nil {
		options = append(options, client.WithHTTPClient(&http.Client{Transport: meddle}))
	}
	gate, err := client.New(os.Getenv("GATE_URL"), os.Getenv("GATE_TOKEN"), options...)
	must(t, err)
	return gate
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// labelled returns a submission that a filter can tell from all others.
func labelled(content string) (api.Submission, client.Filter) {
	labels := map[string]string{"test": rand.Text()}
	return api.Submission{Files: []api.File{api.NewFile("A.cs", []byte(content), "ann-agent")}, Labels: labels}, client.Filter{Labels: labels}
}

func TestASubmissionWhoseAnswersAreLostStartsOneBuild(t *testing.T) {
	lost := 0
	gate := connect(t, func(*http.Response) error {
		if lost++; lost <= 2 {
			return io.ErrUnexpectedEOF
		}
		return nil
	})
	submission, filter := labelled("public class A { }")

	build, err := gate.Build(t.Context(), submission)
	must(t, err)

	list, err := gate.List(t.Context(), filter)
	must(t, err)
	if build.Status != api.StatusPassed || len(list.Builds) != 1 || list.Builds[0].ID != build.ID {
		t.Errorf("%s, and %d builds", build.Status, len(list.Builds))
	}
}

func TestTheCallersOwnKeyOutlivesAClient(t *testing.T) {
	ctx := client.WithIdempotencyKey(t.Context(), rand.Text())
	submission, _ := labelled("public class B { }")
	first, err := connect(t, nil).Submit(ctx, submission)
	must(t, err)
	second, err := connect(t, nil).Submit(ctx, submission)
	must(t, err)
	submission.Ref = "another body"
	_, err = connect(t, nil).Submit(ctx, submission)
	if refusal, ok := errors.AsType[*api.Refusal](err); first.ID != second.ID || !ok || refusal.Reason != api.ReasonConflict {
		t.Errorf("%s, %s, then %v", first.ID, second.ID, err)
	}
}

func TestABuildIsCancelledEvenIfTheCallerLeavesBeforeItsIDArrives(t *testing.T) {
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	gate := connect(t, func(*http.Response) error { leave(); return nil })
	submission, _ := labelled("Thread.Sleep(100_000);")
	submission.Run = &api.Run{TimeoutMS: 100_000}

	build, err := gate.Build(ctx, submission)
	if !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}

	build, err = gate.Wait(t.Context(), build.ID)
	if err != nil || build.Status != api.StatusCancelled {
		t.Errorf("%s, %v", build.Status, err)
	}
}

func TestResultsThatBreakOffAreEachEmittedOnce(t *testing.T) {
	cut := false
	gate := connect(t, func(response *http.Response) error {
		if strings.HasSuffix(response.Request.URL.Path, "/results") && !cut {
			cut = true
			response.Body = struct {
				io.Reader
				io.Closer
			}{io.MultiReader(io.LimitReader(response.Body, 1000), iotest.ErrReader(io.ErrUnexpectedEOF)), response.Body}
		}
		return nil
	})
	lines := strings.NewReader(strings.Repeat("{}\n", 20))
	next := 1
	must(t, gate.RunBatch(t.Context(), io.NewSectionReader(lines, 0, lines.Size()), nil, func(result api.BatchResult) error {
		if result.Line != next {
			t.Errorf("got line %d, want %d", result.Line, next)
		}
		next++
		return nil
	}))
	if !cut || next != 21 {
		t.Errorf("cut: %v; %d results", cut, next-1)
	}
}

func TestABuildCanBeReadBackInEachForm(t *testing.T) {
	gate := connect(t, nil)
	submission, _ := labelled("public class A { int M() => nothing; }")
	build, err := gate.Build(t.Context(), submission)
	must(t, err)

	feedback, err := gate.Feedback(t.Context(), build.ID, client.FeedbackOptions{Author: "ann-agent", MaxChars: 500})
	must(t, err)
	sarif, err := gate.SARIF(t.Context(), build.ID)
	must(t, err)
	files, err := gate.Files(t.Context(), build.ID)
	must(t, err)
	toolchains, err := gate.Toolchains(t.Context())
	must(t, err)
	if !strings.Contains(feedback, "ann-agent: 1 error") || !strings.Contains(string(sarif), "CS0103") || len(files) != 1 || len(toolchains.Toolchains) != 1 {
		t.Errorf("%s\n%s\n%v\n%v", feedback, sarif, files, toolchains)
	}
	for _, id := range []string{"", "..", build.ID + "/files", build.ID + "?wait=1"} {
		if _, err := gate.Get(t.Context(), id); err == nil {
			t.Errorf("the id %q led somewhere", id)
		}
	}
}
