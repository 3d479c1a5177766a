package lanes

import (
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/sandbox"
	"github.com/buildgate/buildgate/internal/sandbox/guest"
	"github.com/buildgate/buildgate/internal/workspace"
)

// run starts the program that the resident compiler made, in a new sandbox, in its project's folder.
func (b *build) run(ctx context.Context, built *answer) error {
	b.seen.Run = &buildgate.RunObservation{Problem: built.NoProgram}
	if built.Program == "" {
		return nil
	}
	output := path.Join(built.ProgramFolder, "bin") // the one folder that holds no submitted file
	files, err := withProgram(b.layout.Files, output, built)
	if err != nil {
		b.seen.Run.Problem = err.Error()
		return nil
	}
	box, err := b.runner.Get(ctx, sandbox.Claim{Limits: b.seen.Limits, Unused: true})
	if err != nil {
		return err
	}
	defer b.runner.Discard(box)
	b.noteSandbox(box)
	if err := box.Fill(files); err != nil {
		return err
	}

	program := path.Join(box.WorkDir, output, built.Program)
	began := time.Now()
	reply, _, err := box.Do(ctx, guest.Request{
		Op: guest.OpExec, Load: len(files), Dir: path.Join(box.WorkDir, built.ProgramFolder),
		Argv:    append([]string{b.config.Tools.Dotnet, "exec", "--roll-forward", "Major", program}, b.job.Run.Args...),
		Timeout: time.Duration(b.job.Run.TimeoutMS) * time.Millisecond, MaxOutput: b.job.MaxOutput,
	}, [][]byte{[]byte(b.job.Run.Stdin)}, nil)
	if err != nil {
		return err
	}
	const killed = 128 + 9
	run := b.seen.Run
	run.Ending, run.Result = ending(reply), &api.RunResult{
		ExitCode: killed, Stdout: text(reply.Stdout), Stderr: text(reply.Stderr),
		Truncated: reply.Stdout.Dropped > 0 || reply.Stderr.Dropped > 0, DurationMS: time.Since(began).Milliseconds(),
	}
	if run.Exit != nil {
		run.Result.ExitCode = *run.Exit
	}
	if run.Limit == "" && ranOutOfMemory(run.Ending, reply.Stderr) {
		run.Limit = buildgate.LimitMemory
	}
	return nil
}

// withProgram adds the program's files, below output, to the submitted ones. Their names come from the build.
func withProgram(submitted []buildgate.File, output string, built *answer) ([]buildgate.File, error) {
	files, body := slices.Clone(submitted), built.body
	var paths workspace.PathSet
	for _, f := range files {
		_ = paths.Add(f.Path) // they were admitted together
	}
	for _, entry := range built.ProgramFiles {
		name := output + "/" + entry.Path
		if clean, err := workspace.CleanPath(name); err != nil || clean != name || len(name) > 2048 || paths.Add(name) != nil || entry.Size < 0 || entry.Size > len(body) {
			return nil, errors.New("its output folder has a file whose name cannot be used")
		}
		files, body = append(files, buildgate.File{Path: name, Content: body[:entry.Size]}), body[entry.Size:]
	}
	return files, nil
}
