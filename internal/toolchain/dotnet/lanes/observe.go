package lanes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain/dotnet"
)

// do sends one request on the job's clock.
func (b *build) do(ctx context.Context, box *sandbox.Box, request guest.Request, body [][]byte, live func([]byte)) (guest.Reply, []byte, error) {
	defer func(began time.Time) { b.left -= time.Since(began) }(time.Now())
	request.Timeout = max(b.left, 1)
	reply, answer, err := box.Do(ctx, request, body, live)
	// Only a submission's own logic could keep gate-init from reporting the timeout itself.
	if reply.TimedOut && reply.Exit == nil && b.job.BuildLogic == api.LogicGate {
		err = errors.New("the sandbox has stopped answering")
	}
	return reply, answer, err
}

// noteSandbox records where the submission was. A weaker claim, from any of its sandboxes, is never replaced.
func (b *build) noteSandbox(box *sandbox.Box) {
	if b.seen.Isolation == nil || b.seen.Isolation.Claim == api.ClaimVerified && box.Isolation.Claim != api.ClaimVerified {
		isolation := box.Isolation
		isolation.Reused = box.Uses > 0
		b.seen.Image, b.seen.Isolation = box.Image, &isolation
	}
}

func ending(reply guest.Reply) buildgate.Ending {
	e := buildgate.Ending{Exit: reply.Exit, TimedOut: reply.TimedOut}
	if reply.TimedOut || reply.Garbled {
		e.Exit = nil // the gate ended it
	}
	switch usage := reply.Usage; {
	case usage.Disk:
		e.Limit = buildgate.LimitDisk
	case usage.Memory:
		e.Limit = buildgate.LimitMemory
	case usage.Processes:
		e.Limit = buildgate.LimitProcesses
	}
	return e
}

// unanswered is the ending of a tool that gave no answer. Even with exit code 0, that is no success.
func unanswered(reply guest.Reply) buildgate.Ending {
	e := ending(reply)
	if e.Succeeded() {
		e.Exit = nil
	}
	if e.Limit == "" && ranOutOfMemory(e, reply.Stdout) {
		e.Limit = buildgate.LimitMemory
	}
	return e
}

// ranOutOfMemory recognises the runtime's own abort. It caps its heap below the sandbox's limit, so the kernel often has
// nothing to kill and nothing to count.
func ranOutOfMemory(e buildgate.Ending, said guest.Output) bool {
	const aborted = 128 + 6
	all := text(said)
	return e.Exit != nil && *e.Exit == aborted && (strings.Contains(all, "Out of memory.") || strings.Contains(all, "System.OutOfMemoryException"))
}

// text joins the start and the end of a stream.
func text(o guest.Output) string {
	gap := ""
	if o.Dropped > 0 {
		gap = fmt.Sprintf("\n… %d bytes left out …\n", o.Dropped)
	}
	return strings.ToValidUTF8(string(slices.Concat(o.Head, []byte(gap), o.Tail)), "\uFFFD")
}

// scrub takes the sandbox's folder out of text.
func scrub(text, root string) string { return strings.ReplaceAll(text, root+"/", "") }

// noteFindings adds the tool's findings to what was seen.
func (b *build) noteFindings(got *answer, root string) {
	for _, f := range got.Findings {
		d := api.Diagnostic{
			Severity: api.SeverityWarning, Origin: api.OriginBuild, Code: f.Code, Message: scrub(f.Message, root),
			Path: f.Path, Generated: f.Generated, Hint: dotnet.UsingHint(strings.Fields(fmt.Sprintf("%.500s", f.Namespaces))),
		}
		if f.Line > 0 {
			d.Line, d.Column, d.EndLine, d.EndColumn = int(f.Line), int(max(f.Column, 0)), int(max(f.EndLine, 0)), int(max(f.EndColumn, 0))
		}
		if f.Error {
			d.Severity = api.SeverityError
		}
		if f.Compiler {
			d.Origin = api.OriginCompiler
		}
		b.noteDiagnostic(d)
	}
	b.seen.Omitted.Errors += int(got.OmittedErrors)
	b.seen.Omitted.Warnings += int(got.OmittedWarnings)
}

// noteDiagnostic moves a diagnostic off the file that the gate supplied, which the caller has never seen.
func (b *build) noteDiagnostic(d api.Diagnostic) {
	if d.Path != "" && d.Path == b.layout.Supplied {
		d.Path, d.Generated, d.Line, d.Column, d.EndLine, d.EndColumn = b.layout.StandsFor, false, 0, 0, 0, 0
	}
	b.seen.Diagnostics = append(b.seen.Diagnostics, d)
}

// noteCrash records a compiler that threw, if it did.
func (b *build) noteCrash(got *answer) {
	if got.Crash == nil {
		return
	}
	if b.seen.Crashed, b.seen.LastWords = true, *got.Crash; got.OutOfMemory {
		b.seen.Limit = buildgate.LimitMemory
	}
}
