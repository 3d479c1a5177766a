package httpapi

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/buildgate/blame"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/buildgate/judge"
	"github.com/buildgate/buildgate/internal/service/store"
)

func (s *server) submit(c *call) error {
	body, refusal := decode.ReadBody(c.Request().Body, c.Request().ContentLength, s.Admission.Policy)
	if refusal != nil {
		return refusal
	}
	sub, refusal := decode.Decode(body, s.Admission.Policy)
	if refusal != nil {
		return refusal
	}
	// Only these outlive the call below, so that a long wait does not hold the files in memory.
	ref, labels := sub.Ref, sub.Labels
	build, err := s.start(c, sub, body)
	if err != nil {
		refusal := s.refusalOf(err, c)
		if refusal.Target != "ref" && refusal.Target != "labels" { // else they are too large to repeat
			refusal.Ref, refusal.Labels = ref, labels
		}
		return refusal
	}
	c.Response().Header().Set("Location", "/v1/builds/"+build.ID)
	if build.Status.Ended() {
		return c.json(http.StatusOK, build)
	}
	return c.json(http.StatusAccepted, build)
}

// start returns the build that a submission made, now or on an earlier try, after the call's wait.
func (s *server) start(c *call, sub api.Submission, body []byte) (api.Build, error) {
	key, err := idempotencyKey(c)
	if err != nil {
		return api.Build{}, err
	}
	idempotency := store.Idempotency{Key: key}
	if key != "" {
		sum := sha256.Sum256(body)
		idempotency.Request = requestDigest("build", sum[:])
	}
	// The key is checked before admission, so that a retry gets its build even if its base has expired since.
	var build api.Build
	err = s.store.CheckUnused(c.ctx, c.grant.Tenant, key)
	if err == nil {
		build, err = s.startNew(c, sub, idempotency)
	}
	if earlier, ok := errors.AsType[*store.RepeatedError](err); ok {
		if earlier.Request != idempotency.Request {
			return api.Build{}, keyConflict(earlier)
		}
		return s.readBuild(c, earlier.ID)
	}
	return build, err
}

func (s *server) startNew(c *call, sub api.Submission, idempotency store.Idempotency) (api.Build, error) {
	base, err := s.loadBase(c, sub)
	if err != nil {
		return api.Build{}, err
	}
	job, digest, err := s.admit(c, sub, base)
	if err != nil {
		return api.Build{}, err
	}
	build := buildgate.NewBuild(job, time.Now())
	submission := store.Submission{Build: build, Job: job, Idempotency: idempotency}
	verdict, cached, err := s.cachedVerdict(c, submission, digest)
	if err != nil {
		return api.Build{}, err
	}
	if cached {
		submission.Cached = &verdict
	}
	watch := s.watcher.Ended(c.own(build.ID))
	defer watch.Close()
	rules := s.rulesOf(job.Tenant)
	rules.Retention = min(rules.Retention, cmp.Or(c.retention, rules.Retention))
	rules.ReleaseAfter = c.releaseAfter
	err = s.dispatcher.Submit(c.ctx, rules, submission)
	if _, gone := errors.AsType[*store.BaseGoneError](err); gone {
		return api.Build{}, store.RefuseBase(job)
	} else if err != nil {
		return api.Build{}, err
	}
	if cached {
		return verdict.Build, nil
	}
	c.memory.Drop(forRecords) // the base's, which a wait does not need
	store.ResetMeter(c.ctx)
	return s.awaitBuild(c, watch, build), nil
}

// admit returns the job, with the digest of what it would be built with. Its error may be an [*api.Refusal].
func (s *server) admit(c *call, sub api.Submission, base admission.Base) (job *buildgate.Job, digest string, err error) {
	rules := s.Admission
	rules.Foreign, c.foreign = c.foreign, nil // a long wait must not hold its input
	job, refusal := rules.Admit(sub, c.grant, base)
	if refusal != nil {
		return nil, "", refusal
	}
	digest, err = s.fleet.digest(c.ctx, job)
	return job, digest, err
}

// loadBase returns an empty base for one that is not named or not found. Admission tells the two apart.
func (s *server) loadBase(c *call, sub api.Submission) (admission.Base, error) {
	if sub.Base == "" {
		return admission.Base{}, nil
	}
	record, err := s.readJob(c, sub.Base)
	if err == nil {
		err = s.loadSteering(c, record.Job, sub)
	}
	if errors.Is(err, store.ErrNotFound) {
		return admission.Base{}, nil
	}
	return admission.Base{Build: record.Build, Job: record.Job}, err
}

// loadSteering loads those few of a base's files that admission reads, such as its projects and those that a patch changes.
func (s *server) loadSteering(c *call, job *buildgate.Job, sub api.Submission) error {
	if err := c.hold(forPatch, patchLineCost*min(admission.PatchLines(sub), admission.MaxPatchLines)); err != nil {
		return err
	}
	patched, patchedSize := map[string]bool{}, 0
	for _, path := range admission.PatchReads(sub) {
		f, _ := job.File(path)
		patched[path], patchedSize = !f.Hidden, min(patchedSize+f.Size, int(s.Admission.Policy.MaxTotalBytes))
	}
	steering := slices.DeleteFunc(job.Blobs()[:len(job.Files)], func(f *buildgate.File) bool { return f.Inert && !patched[f.Path] })
	if err := c.hold(forSources, 2*store.TotalSize(steering)+patchedCopies*patchedSize); err != nil {
		return err
	}
	return s.store.Load(c.ctx, job.Tenant, steering)
}

// cachedVerdict reports false if the submission has to be built.
func (s *server) cachedVerdict(c *call, submission store.Submission, digest string) (store.Verdict, bool, error) {
	job, build := submission.Job, submission.Build
	key := judge.CacheKey(job, digest)
	result, found, err := s.dispatcher.Cached(c.ctx, job, key)
	if !found {
		return store.Verdict{}, false, err
	}
	if err := c.hold(forCauses, blame.MemoryFor(job, result.Diagnostics)); err != nil {
		return store.Verdict{}, false, err
	}
	build.Cached = true
	verdict, err := s.dispatcher.Verdict(c.ctx, store.Record{Ref: c.own(build.ID), Build: build, Job: job}, result)
	verdict.CacheKey = key // the newest build is kept the longest
	return verdict, true, err
}
