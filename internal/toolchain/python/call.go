package python

import (
	"path"

	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/run"
	"github.com/buildgate/buildgate/internal/toolchain/kit"
)

// harness returns the command that starts one of the image's harnesses. They are compiled ahead, since a script is
// otherwise compiled at each start.
func harness(job *buildgate.Job, name string, modules layout, arguments ...string) run.Command {
	command := run.Command{Argv: []string{interpreter, "-B", "/opt/gate/harness/" + name + ".pyc"}, Dir: run.Work, Env: modules.environment(job, run.Work)}
	if command.Forker = forkerOf(job, command); command.Forker != nil {
		command.Forker.Hints = append(command.Forker.Hints, "_json")
	}
	command.Argv = append(command.Argv, arguments...)
	return command
}

func addCall(program *run.Program, b *kit.Build, modules layout) (found bool) {
	callee := kit.FindCallee(b.Job, sourceText.Grammar, b.Sources)
	class, name := b.Job.Callee()
	program.Command = harness(b.Job, "call", modules, path.Join(run.Work, callee.Path), class, name)
	program.Function, b.NoFunction = &run.Function{Native: true}, callee.Path == ""
	return !b.NoFunction
}
