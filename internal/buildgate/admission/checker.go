package admission

import (
	"cmp"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

func (d *draft) admitChecker(given *api.Checker) (*buildgate.Checker, *api.Refusal) {
	protocol := api.Protocol(strings.ToLower(strings.TrimSpace(string(given.Protocol))))
	if protocol != api.ProtocolKattis && protocol != api.ProtocolTestlib {
		return nil, invalid("tests.checker.protocol", `is "kattis" or "testlib"`)
	}
	files := slices.Clone(given.Files)
	for i := range files {
		files[i].Hidden, files[i].Author = false, "" // none is ever given back
	}
	job, refusal := d.admitSecond("tests.checker", api.Submission{
		Files: files, Toolchain: given.Toolchain, Options: api.Options{AllowUncompiled: []string{"**"}},
	})
	checker := &buildgate.Checker{Job: job, Protocol: protocol, Args: given.Args, Interactive: given.Interactive}
	return checker, cmp.Or(refusal, checkArguments("tests.checker.args", given.Args))
}

// admitScript checks only a script's syntax, since the function's names are bound as it runs.
func (d *draft) admitScript(given *api.Tests) (*buildgate.Checker, *api.Refusal) {
	if limit := d.Policy.MaxFileBytes; int64(len(given.Script)) > limit {
		return nil, api.Refuse(api.ReasonTooLarge, "tests.script", "tests.script is larger than %d bytes", limit).WithLimit(limit)
	}
	toolchain, refusal := d.Toolchains.Named(buildgate.ScriptToolchain)
	if refusal != nil {
		return nil, refusal
	}
	job, refusal := d.admitSecond("tests.script", api.Submission{
		Files: []api.File{{Path: "script" + toolchain.Extensions()[0], Content: &given.Script}}, Options: api.Options{SyntaxOnly: new(true)},
	})
	if refusal == nil {
		job.IsScript = true
	}
	return &buildgate.Checker{Job: job, Hidden: given.Hidden}, refusal
}

// admitSecond admits a program that judges the submission's, by the same rules. It is built as one that has cases is.
func (d *draft) admitSecond(field string, sub api.Submission) (*buildgate.Job, *api.Refusal) {
	sub.Tests = &api.Tests{Cases: []api.Case{{}}}
	job, refusal := d.admit(sub, d.grant, Base{})
	if refusal != nil {
		refusal.Target, refusal.Detail = strings.TrimSuffix(field+"."+refusal.Target, "."), field+": "+refusal.Detail
		return nil, refusal
	}
	job.Tests.Data = nil
	return job, nil
}
