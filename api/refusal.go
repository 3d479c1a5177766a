package api

import "fmt"

// Refusal is the answer to a request that was not taken: an RFC 9457 problem. It is also a Go error.
type Refusal struct {
	Type           string            `json:"type,omitempty" doc:"A URI that stands for the reason: urn:buildgate:refusal:REASON."`
	Status         int               `json:"status"`
	Title          string            `json:"title"`
	Detail         string            `json:"detail"`
	Reason         Reason            `json:"reason" enum:"invalid_request,invalid_path,unauthenticated,expired_grant,disabled,denied,insufficient_scope,protected_boundary,not_found,conflict,too_large,queue_full,unavailable"`
	Target         string            `json:"target,omitempty" doc:"The field at fault."`
	Limit          int64             `json:"limit,omitempty" doc:"The limit that was passed."`
	ExecutionState ExecutionState    `json:"execution_state" enum:"not_started,unknown"`
	Ref            string            `json:"ref,omitempty"`
	Labels         map[string]string `json:"labels,omitempty"`
}

func (r *Refusal) Error() string { return fmt.Sprintf("%s: %s", r.Reason, r.Detail) }

// Reason is why a request was refused.
type Reason string

// Type returns the URI that stands for the reason.
func (r Reason) Type() string { return "urn:buildgate:refusal:" + string(r) }

// Each reason has one HTTP status.
const (
	ReasonInvalidRequest    Reason = "invalid_request"
	ReasonInvalidPath       Reason = "invalid_path"
	ReasonUnauthenticated   Reason = "unauthenticated"
	ReasonExpiredGrant      Reason = "expired_grant"
	ReasonDisabled          Reason = "disabled"
	ReasonDenied            Reason = "denied"
	ReasonInsufficientScope Reason = "insufficient_scope"
	ReasonProtectedBoundary Reason = "protected_boundary"
	ReasonNotFound          Reason = "not_found"
	ReasonConflict          Reason = "conflict"
	ReasonTooLarge          Reason = "too_large"
	ReasonQueueFull         Reason = "queue_full"
	ReasonUnavailable       Reason = "unavailable"
)

// ExecutionState says whether a refused request may have had an effect.
type ExecutionState string

// ExecutionUnknown means that the write may have happened: retry with the same Idempotency-Key.
const (
	ExecutionNotStarted ExecutionState = "not_started"
	ExecutionUnknown    ExecutionState = "unknown"
)

var reasons = map[Reason]struct {
	status int
	title  string
}{
	ReasonInvalidRequest:    {400, "Invalid request"},
	ReasonInvalidPath:       {400, "Invalid path"},
	ReasonUnauthenticated:   {401, "Unauthenticated"},
	ReasonExpiredGrant:      {401, "Expired token"},
	ReasonDisabled:          {403, "Switched off"},
	ReasonDenied:            {403, "Denied"},
	ReasonInsufficientScope: {403, "Insufficient scope"},
	ReasonProtectedBoundary: {403, "Protected boundary"},
	ReasonNotFound:          {404, "Not found"},
	ReasonConflict:          {409, "Conflict"},
	ReasonTooLarge:          {413, "Too large"},
	ReasonQueueFull:         {429, "Queue full"},
	ReasonUnavailable:       {503, "Unavailable"},
}

// Refuse returns a refusal with the status and title of its reason, which says that nothing started.
func Refuse(reason Reason, target, format string, args ...any) *Refusal {
	return &Refusal{
		Status: reasons[reason].status, Title: reasons[reason].title, Detail: fmt.Sprintf(format, args...),
		Type: reason.Type(), Reason: reason, Target: target, ExecutionState: ExecutionNotStarted,
	}
}

// WithLimit records the limit that was passed, and returns r.
func (r *Refusal) WithLimit(limit int64) *Refusal {
	r.Limit = limit
	return r
}
