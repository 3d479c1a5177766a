package mcpserver

import (
	"context"
	"errors"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/report"
)

type handlers struct{ gate Gate }

func (h handlers) build(ctx context.Context, _ *mcp.CallToolRequest, in buildInput) (*mcp.CallToolResult, verdict, error) {
	return h.submit(ctx, in.submission(), in.MaxChars)
}

func (h handlers) run(ctx context.Context, _ *mcp.CallToolRequest, in runInput) (*mcp.CallToolResult, verdict, error) {
	submission := in.submission()
	submission.Run = &api.Run{Args: in.Args, Stdin: in.Stdin, TimeoutMS: in.RunTimeoutMS}
	return h.submit(ctx, submission, in.MaxChars)
}

func (h handlers) feedback(ctx context.Context, _ *mcp.CallToolRequest, in feedbackInput) (*mcp.CallToolResult, verdict, error) {
	build, err := h.gate.Get(ctx, in.ID)
	if err != nil {
		return nil, verdict{}, explain(err)
	}
	return h.answer(ctx, build, report.FeedbackOptions{Author: in.Author, MaxChars: in.MaxChars})
}

func (h handlers) submit(ctx context.Context, submission api.Submission, maxChars int) (*mcp.CallToolResult, verdict, error) {
	body, err := report.JSONLine(submission)
	if err != nil {
		return nil, verdict{}, err
	}
	build, err := h.gate.BuildJSON(ctx, body)
	if err != nil {
		return nil, verdict{}, explain(err)
	}
	return h.answer(ctx, build, report.FeedbackOptions{MaxChars: maxChars})
}

// answer marks only the gate's fault as the tool's error. A failed build is what the tool is for.
func (h handlers) answer(ctx context.Context, build api.Build, options report.FeedbackOptions) (*mcp.CallToolResult, verdict, error) {
	source := report.SourceOf(func() ([]api.File, error) { return h.gate.Files(ctx, build.ID) })
	feedback := report.Feedback(build, source, options)
	result := &mcp.CallToolResult{
		Content: []mcp.Content{&mcp.TextContent{Text: "Build " + build.ID + "\n" + feedback}},
		IsError: build.Status == api.StatusError,
	}
	answer := verdict{ID: build.ID, Status: build.Status, Cause: build.Cause, Counts: build.Counts, Feedback: feedback}
	if build.Tests != nil {
		answer.Tests = &build.Tests.Counts
	}
	return result, answer, nil
}

// explain tells the model whether it is the call that must change.
func explain(err error) error {
	if refusal, ok := errors.AsType[*api.Refusal](err); ok {
		return fmt.Errorf("the gate refused the call: %w", refusal)
	}
	return fmt.Errorf("the gate failed, which says nothing about the code: %w", err)
}
