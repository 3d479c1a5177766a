package lanes

import (
	"bytes"
	"context"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/diagnostics"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
)

// msbuildRun is what came back from one single-use sandbox.
type msbuildRun struct {
	box    *sandbox.Box // already discarded
	reply  guest.Reply
	answer *answer // nil if MSBuild did not live to give one
}

func (b *build) msbuildMessage() toolRequest {
	return toolRequest{
		Op: "build", Entry: b.layout.Entry, AsProgram: b.asProgram, WantProgram: b.job.Run != nil,
		WarningsAsErrors: b.job.Options.WarningsAsErrors, CheckSDK: b.layout.GlobalJSON() != "", SeveralProjects: len(b.layout.Projects) > 1,
	}
}

// msbuild runs MSBuild on the files in a sandbox that then is destroyed.
func (b *build) msbuild(ctx context.Context, message toolRequest, files []buildgate.File, live func(string)) (msbuildRun, error) {
	box, err := b.builders.Get(ctx, sandbox.Claim{Limits: b.seen.Limits, Unused: true})
	if err != nil {
		return msbuildRun{}, err
	}
	defer b.builders.Discard(box)
	if err := box.Fill(files); err != nil {
		return msbuildRun{}, err
	}
	message.Root, message.Submitted, message.MaxFindings = box.WorkDir, box.SourceDir, b.job.MaxDiagnostics
	request := b.config.Tools.request("msbuild", message, 0, b.job.MaxOutput)
	request.Load, request.Stream = len(files), live != nil

	// Whole lines only, so that a path or a character is never split.
	var partial []byte
	reply, body, err := b.do(ctx, box, request, nil, func(chunk []byte) {
		partial = append(partial, chunk...)
		if end := bytes.LastIndexByte(partial, '\n') + 1; end > 0 && live != nil {
			live(scrub(strings.ToValidUTF8(string(partial[:end]), "\uFFFD"), box.WorkDir))
			partial = partial[end:]
		}
	})
	return msbuildRun{box, reply, decodeAnswer(reply, body)}, err
}

// full builds with MSBuild, and confirms a success. It returns the confirmation if there is one.
func (b *build) full(ctx context.Context) (*answer, error) {
	message := b.msbuildMessage()
	message.AllErrors = b.job.Options.AllErrors
	ran, err := b.msbuild(ctx, message, b.layout.Files, b.live)
	if err != nil {
		return nil, err
	}
	b.noteSandbox(ran.box)
	b.seen.Isolation.Reused = false // the compiler that chose the output type may have been, but it built nothing
	b.seen.Output, b.seen.Truncated = scrub(text(ran.reply.Stdout), ran.box.WorkDir), ran.reply.Stdout.Dropped > 0
	if ran.answer == nil {
		b.seen.Ending = unanswered(ran.reply)
		return nil, nil
	}
	b.seen.Ending = ending(ran.reply)
	b.seen.Exit = &ran.answer.ExitCode
	b.noteFindings(ran.answer, ran.box.WorkDir)
	b.noteCrash(ran.answer)
	switch {
	case ran.answer.SDKMissing:
		b.noteDiagnostic(b.layout.MissingSDK(b.seen.Output))
	case !b.seen.Succeeded() && !b.seen.Crashed && !diagnostics.HasError(b.seen.Diagnostics):
		b.noteUnlogged()
	}
	b.seen.Unavailable = dotnet.MarkUnavailable(b.seen.Diagnostics, b.config.Toolchain().Packages) || ran.answer.SDKMissing
	if !b.seen.Succeeded() || b.seen.Crashed || diagnostics.HasError(b.seen.Diagnostics) {
		return nil, b.reveal(ctx, ran.answer)
	}
	return b.confirm(ctx, ran.answer.body)
}

// noteUnlogged takes the errors that MSBuild printed before it had loaded the logger.
func (b *build) noteUnlogged() {
	for _, d := range diagnostics.ParseText(b.seen.Output) {
		if _, submitted := b.job.File(d.Path); !submitted {
			d.Path, d.Line, d.Column, d.EndLine, d.EndColumn = b.layout.Entry, 0, 0, 0, 0
		}
		if strings.HasPrefix(d.Code, "MSB") {
			b.noteDiagnostic(d)
		}
	}
}

// confirm compiles the submitted bytes again, as the plan says, where nothing of the submission runs.
func (b *build) confirm(ctx context.Context, plan []byte) (*answer, error) {
	if len(plan) == 0 {
		b.seen.Unconfirmed = "it left no record of its compilations"
		return nil, nil
	}
	got, err := b.compile(ctx, toolRequest{Op: "confirm"}, plan, b.layout.SourceFiles())
	if got == nil {
		return nil, err
	}
	if b.seen.Compiled = got.Compiled; got.ExitCode == 0 {
		b.seen.SwitchedOff = got.SwitchedOff
		return got, nil
	}
	b.noteFindings(got, guest.WorkDir)
	if b.seen.Unconfirmed = got.Unsure; got.Unsure == "" {
		b.seen.Unconfirmed = "the submitted sources have errors when they are compiled again without its logic"
	}
	return nil, nil
}
