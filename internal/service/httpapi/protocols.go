package httpapi

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/api/openapi"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/service/protocol"
	"github.com/buildgate/buildgate/internal/service/protocol/judge0"
	"github.com/buildgate/buildgate/internal/service/protocol/sandboxfusion"
	"github.com/buildgate/buildgate/internal/service/queue"
	"github.com/buildgate/buildgate/internal/service/store"
	"github.com/buildgate/buildgate/internal/service/webhook"
)

// protocolKey holds, in a request's context, the protocol whose shape its refusal takes.
const protocolKey = "protocol"

// chosenProtocols returns those that the operator has named.
func (c Config) chosenProtocols() (chosen []protocol.Protocol, err error) {
	all := []protocol.Protocol{judge0.Protocol, sandboxfusion.Protocol}
	for _, name := range c.Protocols {
		i := slices.IndexFunc(all, func(p protocol.Protocol) bool { return strings.EqualFold(p.Name, strings.TrimSpace(name)) })
		if i >= 0 {
			chosen = append(chosen, all[i])
		} else if strings.TrimSpace(name) != "" {
			return nil, fmt.Errorf("GATE_PROTOCOLS names %q; there are %s and %s", name, all[0].Name, all[1].Name)
		}
	}
	return chosen, nil
}

// mountProtocols puts the translators' routes behind the same guard as the API's own.
func (s *server) mountProtocols(e *echo.Echo) error {
	chosen, err := s.chosenProtocols()
	for _, p := range chosen {
		for _, r := range p.Routes {
			e.Add(r.Method, "/"+p.Name+r.Path, s.translated(p, r))
			e.Add(r.Method, "/"+p.Name+r.Path+"/", s.translated(p, r))
		}
		// The answer does not repeat the path, which may hold a token.
		e.Any("/"+p.Name+"/*", s.translated(p, protocol.Route{Handle: func(protocol.Call) (protocol.Answer, error) {
			return protocol.Answer{}, api.Refuse(api.ReasonNotFound, "", "Not Found")
		}}))
	}
	return err
}

func (s *server) translated(p protocol.Protocol, r protocol.Route) echo.HandlerFunc {
	return func(ec echo.Context) error {
		ec.Set(protocolKey, p)
		// The guard finds the token where it expects one, and does not see a query that is not the API's.
		request := ec.Request()
		query := request.URL.Query()
		request.URL.RawQuery = ""
		if token := p.Token(request.Header, unescapedParam(ec)); token != "" {
			request.Header.Set("Authorization", "Bearer "+token)
		}
		return s.guard(route{Operation: openapi.Operation{Method: r.Method, Scope: string(r.Scope)}, handle: func(c *call) error {
			c.retention, c.releaseAfter = p.Retention, p.ReleaseAfter
			answer, err := r.Handle(foreignCall{s, c, p.Name, query})
			if err != nil {
				return err
			}
			return c.json(answer.Status, answer.Body)
		}})(ec)
	}
}

// unescapedParam is needed since the router leaves a segment as it came if the path has an escape such as %2F.
func unescapedParam(c echo.Context) func(name string) string {
	return func(name string) string {
		if c.Request().URL.RawPath == "" {
			return c.Param(name)
		}
		value, _ := url.PathUnescape(c.Param(name)) // the server has parsed the path
		return value
	}
}

// writeRefusal answers in the shape of the request's protocol.
func writeRefusal(c echo.Context, refusal *api.Refusal) error {
	if p, foreign := c.Get(protocolKey).(protocol.Protocol); foreign {
		answer := p.Refuse(refusal)
		return writeJSON(c, answer.Status, openapi.JSON, answer.Body)
	}
	return writeJSON(c, refusal.Status, openapi.Problem, refusal)
}

// foreignCall implements protocol.Call.
type foreignCall struct {
	s        *server
	c        *call
	protocol string
	query    url.Values
}

func (f foreignCall) Param(name string) string { return f.c.Param(name) }
func (f foreignCall) Query() url.Values        { return f.query }
func (f foreignCall) Header() http.Header      { return f.c.Request().Header }
func (f foreignCall) Policy() buildgate.Policy { return f.s.Admission.Policy }

func (f foreignCall) Bounds() protocol.Bounds {
	return protocol.Bounds{Unfinished: f.s.rulesOf(f.c.grant.Tenant).MaxUnfinished, WebhookTries: queue.MaxRetries + 1, WebhookTimeout: webhook.AttemptTimeout}
}

func (f foreignCall) Body() ([]byte, error) {
	// It has two more forms than a submission of the API's own: its fields, and what they are translated into. They are
	// held with the body, since requests that each held a part and asked for more would have to be refused.
	f.c.moreCopies = 2
	body, refusal := decode.ReadBody(f.c.Request().Body, f.c.Request().ContentLength, f.Policy())
	if refusal != nil {
		return nil, refusal
	}
	return body, nil
}

func (f foreignCall) Toolchains() ([]api.Toolchain, error) {
	workers, err := f.s.store.Workers(f.c.ctx)
	return toolchainsOf(workers), err
}

func (f foreignCall) Submit(submission api.Submission, foreign buildgate.Foreign, wait time.Duration) (api.Build, error) {
	submission.Labels = map[string]string{"protocol": f.protocol}
	foreign.Protocol = f.protocol
	f.c.wait, f.c.foreign = wait, &foreign
	build, err := f.s.startNew(f.c, submission, store.Idempotency{})
	if err == nil {
		f.c.Response().Header().Add("Gate-Build", build.ID)
	}
	return build, err
}

func (f foreignCall) Read(id string, withSources bool) (protocol.Record, bool, error) {
	f.c.memory.Drop(forRecords) // the translator is done with any that it read before
	store.ResetMeter(f.c.ctx)
	record, err := f.s.store.Read(f.c.ctx, f.c.own(id), store.WithJob)
	ours := err == nil && record.Job.Foreign != nil && record.Job.Foreign.Protocol == f.protocol
	if ours && withSources {
		err = f.loadSources(record.Job)
	}
	if errors.Is(err, store.ErrNotFound) {
		return protocol.Record{}, false, nil
	}
	return protocol.Record{Build: record.Build, Job: record.Job}, ours && err == nil, err
}

func (f foreignCall) loadSources(job *buildgate.Job) error {
	blobs := job.Blobs()
	if err := f.s.store.CheckSources(f.c.ctx, job.Tenant, blobs); err != nil {
		return err
	}
	if err := f.c.hold(forSources, recordCopies*store.TotalSize(blobs)); err != nil {
		return err
	}
	return f.s.store.Load(f.c.ctx, job.Tenant, blobs)
}

func (f foreignCall) Hold(bytes int) error { return f.c.hold(forAhead, bytes) }

func (f foreignCall) Cancel(id string) {
	if err := f.s.dispatcher.Cancel(context.WithoutCancel(f.c.ctx), f.c.own(id)); err != nil {
		f.s.dispatcher.About(f.c.own(id)).Warn("could not cancel a build that nobody waits for", "error", err)
	}
}

func (f foreignCall) Release(ids ...string) {
	if len(ids) == 0 {
		return
	}
	refs := make([]store.Ref, len(ids))
	for i, id := range ids {
		refs[i] = f.c.own(id)
	}
	if err := f.s.store.Release(f.c.ctx, refs...); err != nil {
		f.s.dispatcher.About(refs[0]).Warn("could not note that a build has been read", "error", err)
	}
}

func (f foreignCall) Delete(id string) error {
	if refusal := f.s.authorize(f.c, bearer(f.c.Request()), buildgate.ScopeBuild); refusal != nil {
		return refusal
	}
	return f.s.dispatcher.Delete(f.c.ctx, f.c.own(id))
}
