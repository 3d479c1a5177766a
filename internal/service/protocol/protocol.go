// Package protocol is the seam between the API and the translators below it, each of which speaks another service's
// protocol. A translator turns a request into an ordinary submission, and its build into an answer. It knows no Redis,
// and checks no token and no bound of the operator's: the API does that, as for its own routes.
package protocol

import (
	"net/http"
	"net/url"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// Protocol is one translator. It is served below /Name.
type Protocol struct {
	Name   string
	Routes []Route
	// Token returns the token from where this protocol's callers put it. If it is empty, Authorization has it.
	Token func(header http.Header, param func(name string) string) string
	// Refuse puts a refusal into the protocol's shape.
	Refuse func(*api.Refusal) Answer
	// Retention, if not zero, shortens how long its builds are kept.
	Retention time.Duration
	// ReleaseAfter, if not zero, is how long after its end a build that nobody has read may give way to a new one.
	ReleaseAfter time.Duration
}

// Route is one handler. Its path can have segments such as ":id", and its error can be an [*api.Refusal].
type Route struct {
	Method, Path string
	// Scope is empty for a route that needs no token.
	Scope  buildgate.Scope
	Handle func(Call) (Answer, error)
}

// Answer is a status, and a value to send as JSON.
type Answer struct {
	Status int
	Body   any
}

// Call is a request whose token has the route's scope, with the gate as that token's tenant sees it.
type Call interface {
	Param(name string) string
	Query() url.Values
	Header() http.Header
	Body() ([]byte, error)
	// Hold counts memory that the body's size does not show against the tenant's share, until the next Hold or a wait.
	Hold(bytes int) error
	Policy() buildgate.Policy
	Bounds() Bounds
	// Toolchains are those of the live workers.
	Toolchains() ([]api.Toolchain, error)

	// Submit admits a submission and queues it, with what the translator adds to its job. It returns the build once that has ended,
	// the wait is over, the caller has gone or the API is stopping.
	Submit(submission api.Submission, foreign buildgate.Foreign, wait time.Duration) (api.Build, error)
	// Read returns a build that this protocol submitted. Its job has the files and the cases only if asked.
	Read(id string, withSources bool) (Record, bool, error)
	// Cancel stops a build, even if the caller has gone.
	Cancel(id string)
	// Release says that the caller has the answers of these builds, so they may give way to new ones when storage is full.
	Release(ids ...string)
	// Delete erases a build, if the token also has the scope to build.
	Delete(id string) error
}

// Bounds are those of the service that its policy does not hold.
type Bounds struct {
	Unfinished     int64
	WebhookTries   int
	WebhookTimeout time.Duration
}

// Record is a build with the job that it was admitted as.
type Record struct {
	Build api.Build
	Job   *buildgate.Job
}

// OutputLimit is how much a program may print.
func OutputLimit(policy buildgate.Policy) int64 {
	return min(buildgate.MaxWholeOutput, policy.MaxProgramOutputBytes)
}

// Busy reports whether the same request may be taken later.
func Busy(refusal *api.Refusal) bool {
	return refusal.Status == http.StatusTooManyRequests || refusal.Status == http.StatusServiceUnavailable
}
