package buildgate

import (
	"strings"

	"github.com/buildgate/buildgate/api"
)

// maxArgumentBytes keeps a program's arguments below what the kernel takes.
const maxArgumentBytes = 100 << 10

// mergeRun fills in the defaults of a run. A base's run does not carry over.
func (d *draft) mergeRun() *api.Refusal {
	if d.sub.Run == nil {
		return nil
	}
	run, most := new(*d.sub.Run), d.Policy.Ceilings
	usual := min(d.Policy.RunTimeout.Milliseconds(), most.TimeoutMS)
	d.job.Run, run.TimeoutMS = run, choose(run.TimeoutMS, usual, usual)
	if refusal := checkArguments("run.args", run.Args); refusal != nil {
		return refusal
	}
	if limit := d.Policy.MaxFileBytes; int64(len(run.Stdin)) > limit {
		return api.Refuse(api.ReasonTooLarge, "run.stdin", "run.stdin is larger than %d bytes", limit).WithLimit(limit)
	}
	return checkCeiling("run.timeout_ms", run.TimeoutMS, most.TimeoutMS)
}

func checkArguments(target string, args []string) *api.Refusal {
	switch joined := strings.Join(args, " "); {
	case strings.ContainsRune(joined, 0):
		return api.Refuse(api.ReasonInvalidRequest, target, "an argument cannot hold a NUL character")
	case len(joined) > maxArgumentBytes:
		return api.Refuse(api.ReasonTooLarge, target, "the arguments are longer than %d bytes", maxArgumentBytes).WithLimit(maxArgumentBytes)
	}
	return nil
}
