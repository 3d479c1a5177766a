package lanes

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
)

// msbuildRun is what came back from one run of MSBuild.
type msbuildRun struct {
	root   string // the folder that it built in
	reply  guest.Reply
	answer *answer // nil if MSBuild did not live to give one
}

func (b *build) msbuildMessage() toolRequest {
	return toolRequest{
		Op: "build", Entry: b.layout.Entry, AsProgram: b.asProgram, WantProgram: b.startsProgram(),
		WantTests: b.job.RunsSuite(), AsLibrary: b.job.RunsSuite() && b.layout.IsDefault() && !b.asProgram,
		WarningsAsErrors: b.job.Options.WarningsAsErrors, CheckSDK: b.layout.GlobalJSON() != "",
		Program: b.layout.Program, SeveralProjects: len(b.layout.Projects) > 1,
		Framework: b.layout.ChosenFramework(), Restored: b.layout.RestoredAhead(),
	}
}

// msbuild runs MSBuild on the files. live, if not nil, gets the start of its output.
func (b *build) msbuild(ctx context.Context, sandbox toolchain.Sandbox, message toolRequest, files []buildgate.File, live func(string)) (msbuildRun, error) {
	if err := sandbox.Fill(files); err != nil {
		return msbuildRun{}, err
	}
	message.Submitted, message.Root = sandbox.Folders()
	message.MaxFindings = b.job.MaxDiagnostics
	request := b.tools.request("msbuild", message, b.job.MaxOutput)
	request.Env = []string{optimiseLate}
	request.Load = len(files)
	if live != nil {
		request.Stream = int64(b.job.MaxOutput / 2) // the half that the verdict's output starts with
	}

	// Whole lines only, so that a path or a character is never split.
	var partial []byte
	reply, body, err := sandbox.Do(ctx, request, nil, func(chunk []byte) {
		partial = append(partial, chunk...)
		if end := bytes.LastIndexByte(partial, '\n') + 1; end > 0 {
			live(scrub(strings.ToValidUTF8(string(partial[:end]), "\uFFFD"), message.Root))
			partial = partial[end:]
		}
	})
	ran := msbuildRun{message.Root, reply, decodeAnswer(reply, body)}
	if err == nil && ran.answer != nil && ran.answer.Fault != "" {
		err = b.toolFault(ran.answer)
	}
	return ran, err
}

// full builds with MSBuild, and confirms a success.
func (b *build) full(ctx context.Context) error {
	message := b.msbuildMessage()
	message.AllErrors = b.job.Options.AllErrors
	sandbox, err := b.bench.Take(ctx, toolchain.Need{Pool: builders, Limits: b.bench.Limits()})
	if err != nil {
		return err
	}
	ran, err := b.msbuild(ctx, sandbox, message, b.layout.Files, b.bench.Print)
	sandbox.Release(false)
	if err != nil {
		return err
	}
	b.seen.Output, b.seen.Truncated = scrub(ran.reply.Stdout.Text(), ran.root), ran.reply.Stdout.Dropped > 0
	if ran.answer == nil {
		b.seen.Ending = run.Unanswered(ran.reply, outOfMemory)
		return nil
	}
	b.seen.Ending = run.Ending(ran.reply)
	b.seen.Exit = &ran.answer.ExitCode
	b.noteFindings(ran.answer, ran.root)
	b.noteCrash(ran.answer)
	switch {
	case ran.answer.SDKMissing:
		b.noteDiagnostic(b.layout.MissingSDK(b.seen.Output))
	case !b.seen.Succeeded() && !b.seen.Crashed && !diagnostics.HasError(b.seen.Diagnostics):
		b.noteUnlogged()
	}
	b.seen.Unavailable = dotnet.MarkUnavailable(b.seen.Diagnostics, b.Contents().Packages) || ran.answer.SDKMissing
	dotnet.ExplainUnfetched(b.seen.Diagnostics, b.supply.Unfetched)
	if !b.seen.Succeeded() || b.seen.Crashed || diagnostics.HasError(b.seen.Diagnostics) {
		if err := b.reveal(ctx, ran.answer); err != nil || len(ran.answer.body) == 0 {
			return err
		}
		return b.advise(ctx, plan{bytes: ran.answer.body}, b.layout.SourceFiles())
	}
	return b.confirm(ctx, ran.answer.body, ran.root)
}

// noteUnlogged takes the errors that MSBuild printed before it had loaded the logger.
func (b *build) noteUnlogged() {
	for _, d := range parseConsole(b.seen.Output) {
		if _, submitted := b.job.File(d.Path); !submitted {
			d.Path, d.Line, d.Column, d.EndLine, d.EndColumn = b.layout.Entry, 0, 0, 0, 0
		}
		if strings.HasPrefix(d.Code, "MSB") {
			b.noteDiagnostic(d)
		}
	}
}

// confirm compiles the submitted bytes again, as the plan says, where nothing of the submission runs.
func (b *build) confirm(ctx context.Context, plan []byte, root string) error {
	if len(plan) == 0 {
		b.seen.Unconfirmed = "it left no record of its compilations"
		return nil
	}
	got, err := b.compile(ctx, toolRequest{Op: "confirm"}, plan, b.layout.SourceFiles())
	if err != nil {
		return err
	}
	b.seen.Compiled = got.Compiled
	if got.ExitCode == 0 {
		b.noteSuccess(got, root)
		b.noteSuite(got, root)
		return nil
	}
	b.noteFindings(got, guest.WorkDir)
	b.seen.Unconfirmed = cmp.Or(got.Unsure, "the submitted sources have errors when they are compiled again without its logic")
	return nil
}
