package httpapi

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"math"
	"net/http"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/admission"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/service/store"
)

func (s *server) submitBatch(c *call) error {
	batch, err := s.startBatch(c)
	if err != nil {
		return err
	}
	if c.wait > 0 {
		if latest, err := s.readBatch(c, batch.ID); err == nil { // the batch was taken, whatever a read says
			batch = latest
		}
	}
	c.Response().Header().Set("Location", "/v1/batches/"+batch.ID)
	if c.wait > 0 && batch.Ended() {
		return c.json(http.StatusOK, batch)
	}
	return c.json(http.StatusAccepted, batch)
}

// startBatch returns the batch that the body made, now or on an earlier try.
func (s *server) startBatch(c *call) (api.Batch, error) {
	key, err := idempotencyKey(c)
	if err != nil {
		return api.Batch{}, err
	}
	c.meterBody(nil) // a batch holds only a few lines at a time
	rules, sum := s.rulesOf(c.grant.Tenant), sha256.New()
	body := io.TeeReader(c.Request().Body, sum)
	var batch api.Batch
	err = s.store.CheckUnused(c.ctx, c.grant.Tenant, key)
	if err == nil {
		upload := s.store.NewUpload(c.grant.Tenant, rules)
		defer upload.Discard(context.WithoutCancel(c.ctx))
		err = s.receive(c, body, upload)
		if err == nil {
			batch, err = s.dispatcher.OpenBatch(c.ctx, upload, store.Idempotency{Key: key, Request: requestDigest("batch", sum.Sum(nil))})
		}
	}
	earlier, repeated := errors.AsType[*store.RepeatedError](err)
	if !repeated {
		if err == nil {
			s.dispatcher.Log.Info("batch opened", "batch", batch.ID, "tenant", c.grant.Tenant, "lines", batch.Total)
		}
		return batch, err
	}
	// The body is read only to compare its digest with the first try's. No body that was accepted is larger than this.
	if _, err := io.Copy(io.Discard, io.LimitReader(body, min(rules.MaxStoredBytes, math.MaxInt64/8)*8)); err != nil {
		return api.Batch{}, brokeOff(err)
	}
	if earlier.Request != requestDigest("batch", sum.Sum(nil)) {
		return api.Batch{}, keyConflict(earlier)
	}
	return s.store.Batch(c.ctx, c.own(earlier.ID))
}

// receive admits each line as it comes, so it holds only a few of them at a time.
func (s *server) receive(c *call, body io.Reader, upload *store.Upload) error {
	body, err := s.countAhead(c, body)
	if err != nil {
		return err
	}
	metered := &lineMeter{Reader: body, call: c, most: int(s.Admission.Policy.MaxBodyBytes())}
	lines, bases := decode.NewLines(metered, s.Admission.Policy), lastBase{}
	for {
		metered.line, metered.unsent = 0, upload.Unsent()
		number, text, refusal, err := lines.Next()
		switch {
		case errors.Is(err, io.EOF) && upload.Lines() == 0:
			return api.Refuse(api.ReasonInvalidRequest, "",
				"the batch is empty; send JSON Lines, a submission on each line (with curl, use --data-binary)")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return brokeOff(err)
		case upload.Lines() >= s.MaxBatchLines:
			return s.tooManyLines()
		}
		var job *buildgate.Job
		if refusal == nil {
			job, refusal, err = s.admitLine(c, text, &bases)
			if err != nil {
				return err
			}
		}
		if refusal != nil {
			err = upload.AddRefusal(c.ctx, number, refusal)
		} else {
			err = upload.AddJob(c.ctx, number, job)
		}
		if err != nil {
			return err
		}
	}
}

// lineMeter holds memory for the part of a batch that was read and is not stored yet.
type lineMeter struct {
	io.Reader
	call               *call
	line, unsent, most int
}

func (m *lineMeter) Read(data []byte) (int, error) {
	n, err := m.Reader.Read(data)
	m.line += n
	if refused := m.call.hold(forBody, bodyCost(min(m.line, m.most))+2*m.unsent); refused != nil {
		return 0, refused
	}
	return n, err
}

// lastBase spares reading a base again for each of the lines that share it.
type lastBase struct {
	id   string
	base admission.Base
}

func (s *server) admitLine(c *call, text []byte, last *lastBase) (*buildgate.Job, *api.Refusal, error) {
	sub, refusal := decode.Decode(text, s.Admission.Policy)
	if refusal != nil {
		return nil, refusal, nil
	}
	if sub.Base != last.id || admission.PatchLines(sub) > 0 { // a patch needs files of its own
		base, err := s.loadBase(c, sub)
		if err != nil {
			return nil, nil, err
		}
		*last = lastBase{sub.Base, base}
	}
	job, _, err := s.admit(c, sub, last.base)
	if refusal, ok := errors.AsType[*api.Refusal](err); ok {
		return nil, refusal, nil
	}
	return job, nil, err
}

func brokeOff(err error) error {
	if refusal, ok := errors.AsType[*api.Refusal](err); ok {
		return refusal
	}
	return api.Refuse(api.ReasonInvalidRequest, "", "the upload broke off: %v", err)
}
