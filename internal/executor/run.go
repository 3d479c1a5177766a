package executor

import (
	"context"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/toolchain"
)

// killedExit stands for the exit code of a program that the gate ended.
const killedExit = 128 + 9

// run starts the built program in a new sandbox.
func (b *bench) run(ctx context.Context, built toolchain.Built) error {
	run, program := &buildgate.RunObservation{Problem: built.NoProgram}, built.Program
	b.seen.Run = run
	if program == nil {
		return nil
	}
	box, err := b.pools[runners].Get(ctx, sandbox.Claim{Limits: b.seen.Limits, Unused: true})
	if err != nil {
		return err
	}
	defer b.pools[runners].Discard(box)
	b.noteSandbox(box)
	if err := box.Fill(program.Files); err != nil {
		return err
	}
	command, began := program.Command(box.WorkDir), time.Now()
	reply, _, err := box.Do(ctx, guest.Request{
		Op: guest.OpExec, Load: len(program.Files), Executables: program.Executables,
		Argv: append(command.Argv, b.job.Run.Args...), Dir: command.Dir, Env: command.Env,
		Timeout: time.Duration(b.job.Run.TimeoutMS) * time.Millisecond, MaxOutput: b.job.MaxOutput,
	}, [][]byte{[]byte(b.job.Run.Stdin)}, nil)
	if err != nil {
		return err
	}
	run.Ending, run.Result = toolchain.Ending(reply), &api.RunResult{
		ExitCode: killedExit, Stdout: reply.Stdout.Text(), Stderr: reply.Stderr.Text(),
		Truncated: reply.Stdout.Dropped > 0 || reply.Stderr.Dropped > 0, DurationMS: time.Since(began).Milliseconds(),
	}
	if run.Exit != nil {
		run.Result.ExitCode = *run.Exit
	}
	if run.Limit == "" && program.RanOutOfMemory != nil && program.RanOutOfMemory(run.Result.ExitCode, run.Result.Stderr) {
		run.Limit = buildgate.LimitMemory
	}
	return nil
}
