// Package admission turns a submission into a job, or refuses it, before anything is stored or run.
package admission

import (
	"cmp"
	"slices"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/rounds"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// Base is the earlier build that a submission starts from. Its job has the contents of the files that are not inert,
// and of those that [PatchReads] names.
type Base struct {
	Build api.Build
	Job   *buildgate.Job
}

// Admission decides, before anything is stored or run, whether a submission becomes a job.
type Admission struct {
	Policy     buildgate.Policy
	Toolchains buildgate.Toolchains
	// Foreign is set for a submission that came in another service's protocol, which a toolchain may build differently.
	Foreign *buildgate.Foreign
}

// Admit returns the job, or a refusal that carries the submission's ref and labels. base is empty if the submission
// names none, or one that was not found.
func (a Admission) Admit(sub api.Submission, grant buildgate.Grant, base Base) (*buildgate.Job, *api.Refusal) {
	job, refusal := a.admit(sub, grant, base)
	if refusal != nil {
		blamePatch(refusal, sub)
		return nil, buildgate.WithIDs(refusal, sub.Ref, sub.Labels)
	}
	return job, nil
}

// draft is a job on its way through admission.
type draft struct {
	Admission
	toolchain buildgate.Toolchain
	sub       api.Submission
	grant     buildgate.Grant
	// from is the base's job or, with no base, an empty one that holds the defaults.
	from *buildgate.Job
	job  *buildgate.Job
	// namedAuthors has each submitted file's clean path, with the author that the submission names, if any.
	namedAuthors map[string]string
	// patchAuthors has the author of each file that a diff wrote or deleted.
	patchAuthors map[string]string
	// seen is what the toolchains see in the job.
	seen buildgate.Inspection
}

func (a Admission) admit(sub api.Submission, grant buildgate.Grant, base Base) (*buildgate.Job, *api.Refusal) {
	if refusal := cmp.Or(buildgate.CheckIDs(sub.Ref, sub.Labels), a.checkRequest(sub, grant)); refusal != nil {
		return nil, refusal
	}
	job := &buildgate.Job{
		Tenant: grant.Tenant, Ref: sub.Ref, Labels: sub.Labels, Base: sub.Base, Webhook: sub.Webhook, Foreign: a.Foreign,
		MaxDiagnostics: int(a.Policy.MaxDiagnostics), MaxOutput: int(a.Policy.MaxOutputBytes),
	}
	d := &draft{Admission: a, sub: sub, grant: grant, job: job, from: &buildgate.Job{Options: buildgate.Options{Lane: api.LaneAuto, Cache: true}, Limits: a.Policy.Defaults}}
	if sub.Base != "" {
		if base.Job == nil {
			return nil, api.Refuse(api.ReasonNotFound, "base", "the base %q is unknown, or has expired", diagnostics.Clip(sub.Base, 80))
		}
		d.from = base.Job
	}
	steps := []func() *api.Refusal{
		d.mergeLabels, d.applyPatch, d.chooseToolchain, d.mergeFiles, d.mergeOwners, d.mergeOptions, d.mergeLimits, d.mergeRun, d.mergeTests,
		d.checkProtected, d.checkOwnedCompiled,
	}
	for _, step := range steps {
		if refusal := step(); refusal != nil {
			return nil, refusal
		}
	}
	if refusal := d.inspect(grant); refusal != nil {
		return nil, refusal
	}
	if sub.Base != "" {
		job.Baseline, job.Changed = rounds.NewBaseline(base.Build, d.toolchain), slices.Sorted(slices.Values(changedPaths(d.from, job)))
		if job.Baseline != nil {
			job.Baseline.Ran = rounds.RanSoFar(base.Job, base.Build)
		}
		job.Idle, job.History = d.isIdle(), rounds.NewHistory(job, d.from, base.Build, d.patchAuthors, a.Toolchains)
	}
	return job, nil
}

func (d *draft) chooseToolchain() (refusal *api.Refusal) {
	d.toolchain, refusal = d.Toolchains.Choose(d.choice())
	if refusal != nil {
		return refusal
	}
	d.job.Toolchain = d.toolchain.Name()
	// A round cannot get a pass by asking for fewer languages than its protected base had.
	d.job.EveryLanguage = d.sub.Toolchain == "" && (d.sub.Base == "" || d.from.EveryLanguage) || d.from.EveryLanguage && d.from.Pins()
	if d.from.Toolchain != "" && d.from.Toolchain != d.job.Toolchain {
		return api.Refuse(api.ReasonInvalidRequest, "toolchain", "a round keeps its base's toolchain, which is %s", d.from.Toolchain)
	}
	return nil
}

// inspect has the toolchain look at the files, and picks the lane from what it sees.
func (d *draft) inspect(grant buildgate.Grant) *api.Refusal {
	job := d.job
	if refusal := checkHasSource(d.Toolchains, job, d.toolchain, d.sub.Toolchain != "" || d.sub.Base != ""); refusal != nil {
		return refusal
	}
	seen, refusal := d.toolchain.Inspect(job)
	if refusal != nil {
		return refusal
	}
	job.Sources, job.Lane, job.BuildLogic = seen.Sources, api.LaneFull, api.LogicGate
	job.NoPackages, job.Depth = seen.NoPackages, seen.Depth
	seen = d.withCommand(job, d.addParts(seen))
	d.seen, job.OtherSources = seen, otherSources(d.Toolchains, job, d.toolchain)
	if len(seen.Logic) > 0 {
		job.BuildLogic = api.LogicSubmission
	} else if seen.Fast && job.Options.Lane == api.LaneAuto {
		job.Lane = api.LaneFast
	}
	return cmp.Or(d.checkLanguageOptions(seen), d.checkStart(seen, grant), d.checkPinnedLogic(seen), d.checkLogic(seen, grant))
}

func (a Admission) checkRequest(sub api.Submission, grant buildgate.Grant) *api.Refusal {
	switch {
	case !slices.Contains(grant.Scopes, buildgate.ScopeBuild):
		return api.Refuse(api.ReasonInsufficientScope, "", "the token lacks the scope %q", buildgate.ScopeBuild)
	case sub.Options.Network:
		return api.Refuse(api.ReasonProtectedBoundary, "options.network", "a build never has a network; packages come from the gate's offline feed")
	case sub.Webhook != "":
		return CheckWebhook(a.Policy, sub.Webhook)
	}
	return nil
}

func (d *draft) checkLogic(seen buildgate.Inspection, grant buildgate.Grant) *api.Refusal {
	if len(seen.Logic) == 0 {
		return nil
	}
	first := withholdFinding(d.job, seen.Logic[0])
	if d.Policy.DisableBuildLogic {
		return api.Refuse(api.ReasonDisabled, "files", "the operator has switched off build logic, and %q %s", first.Path, first.Why)
	}
	if !slices.Contains(grant.Scopes, buildgate.ScopeBuildLogic) {
		return api.Refuse(api.ReasonInsufficientScope, "files", "the token lacks the scope %q, and %q %s", buildgate.ScopeBuildLogic, first.Path, first.Why)
	}
	return nil
}

// withholdFinding keeps a refusal from quoting a hidden file.
func withholdFinding(j *buildgate.Job, found buildgate.Finding) buildgate.Finding {
	if f, _ := j.File(found.Path); f.Hidden {
		found.Why = "is hidden, and is not purely declarative"
	}
	return found
}
