package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/cli/folder"
	"github.com/buildgate/buildgate/internal/report"
)

type handlers struct {
	gate    Gate
	folders Folders
	policy  buildgate.Policy
}

// addBuilding adds a tool that builds, and then starts what that group of a submission asks for, if any. It reads its own
// arguments, since the SDK would read their numbers as floats, which lose digits, and take null for no value.
func (h handlers) addBuilding(server *mcp.Server, tool *mcp.Tool, starts string) {
	form := newForm(starts)
	tool.InputSchema, tool.OutputSchema = form.schema(), schemaOf(reflect.TypeFor[verdict]())
	server.AddTool(tool, func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		result, err := h.submit(ctx, form, starts, call.Params.Arguments)
		if err != nil {
			result = &mcp.CallToolResult{}
			result.SetError(explain(err))
		}
		return result, nil
	})
}

func (h handlers) feedback(ctx context.Context, _ *mcp.CallToolRequest, in feedbackInput) (*mcp.CallToolResult, verdict, error) {
	build, err := h.gate.Get(ctx, in.ID)
	if err != nil {
		return nil, verdict{}, explain(err)
	}
	result, answer := h.answer(ctx, build, report.FeedbackOptions{Author: in.Author, MaxChars: in.MaxChars})
	return result, answer, nil
}

func (h handlers) toolchains(ctx context.Context, _ *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, api.Toolchains, error) {
	all, err := h.gate.Toolchains(ctx)
	if err != nil {
		return nil, api.Toolchains{}, explain(err)
	}
	return nil, all, nil
}

func (h handlers) submit(ctx context.Context, form form, starts string, arguments json.RawMessage) (*mcp.CallToolResult, error) {
	submission, in, err := form.read(arguments, h.policy)
	if err != nil {
		return nil, err
	}
	fillDefaults(&submission, starts)
	skipped, err := h.addFolder(ctx, in, &submission)
	if err != nil {
		return nil, err
	}
	body, err := report.JSONLine(submission)
	if err != nil {
		return nil, err
	}
	build, err := h.gate.BuildJSON(ctx, body)
	if err != nil {
		return nil, err
	}
	if starts == "tests" && build.Status == api.StatusPassed && build.Tests == nil {
		return nil, api.Refuse(api.ReasonInvalidRequest, "base", "the code compiled, but the base has no tests to run; give cases or suite")
	}
	result, answer := h.answer(ctx, build, report.FeedbackOptions{MaxChars: in.MaxChars})
	if len(skipped) > 0 {
		answer.LeftOut = skipped
		result.Content = append(result.Content, &mcp.TextContent{Text: report.Block(strings.Join(skipped, "\n"))})
	}
	result.StructuredContent = answer
	return result, nil
}

// addFolder gives the submission the files of the call's folder, and returns the first notes on what was left out.
func (h handlers) addFolder(ctx context.Context, in ownInput, to *api.Submission) ([]string, error) {
	if in.Folder == "" && len(in.Exclude) > 0 {
		return nil, api.Refuse(api.ReasonInvalidRequest, "exclude", "exclude is for folder; with files, send only those to build")
	}
	if in.Folder == "" {
		return nil, nil
	}
	if len(to.Files) > 0 {
		return nil, api.Refuse(api.ReasonInvalidRequest, "folder", "give folder or files, not both")
	}
	tree, err := h.folders.read(ctx, in.Folder, folder.Options{
		Toolchain: to.Toolchain, Exclude: in.Exclude, Entry: to.Entry, Runs: to.Run != nil || to.Tests != nil || to.Base != "",
	})
	if err != nil {
		return nil, err
	}
	if to.Base == "" { // a round keeps its base's
		to.Entry, to.Options.AllowUncompiled = cmp.Or(to.Entry, tree.Entry), append(to.Options.AllowUncompiled, tree.Foreign...)
	} else if tree, err = h.overBase(ctx, tree, to.Base); err != nil {
		return nil, err
	}
	to.Files, to.Delete = tree.Files, append(to.Delete, tree.Gone...)
	return folder.FirstNotes(tree.Notes), nil
}

// overBase makes a folder stand for all of a round's files. It does not look for the base further up, since that could
// lead out of the roots.
func (h handlers) overBase(ctx context.Context, tree folder.Tree, id string) (folder.Tree, error) {
	base, err := folder.ReadBase(ctx, h.gate, id)
	if err != nil {
		return folder.Tree{}, err
	}
	return tree.Over(base, tree.Root)
}

// answer marks only a build with no verdict as the tool's error. A failed build is what the tool is for.
func (h handlers) answer(ctx context.Context, build api.Build, options report.FeedbackOptions) (*mcp.CallToolResult, verdict) {
	files := sync.OnceValues(func() ([]api.File, error) { return h.gate.Files(ctx, build.ID) })
	if options.Author != "" {
		options.Authors = report.AuthorsOf(build, files)
	}
	feedback := report.Feedback(build, report.SourceOf(files), options)
	result := &mcp.CallToolResult{
		Content: []mcp.Content{&mcp.TextContent{Text: "Build " + build.ID + "\n" + feedback}},
		IsError: build.Status == api.StatusError,
	}
	answer := verdict{ID: build.ID, Status: build.Status, Cause: build.Cause, Counts: build.Counts, Depth: build.Evidence.Depth, Feedback: feedback}
	if build.Tests != nil {
		answer.Tests, answer.Score = &build.Tests.Counts, build.Tests.Score
	}
	return result, answer
}

// explain tells the model whether it is the call that must change.
func explain(err error) error {
	if refusal, ok := errors.AsType[*api.Refusal](err); ok {
		return fmt.Errorf("the gate refused the call: %w", refusal)
	}
	return fmt.Errorf("the gate failed, which says nothing about the code: %w", err)
}
