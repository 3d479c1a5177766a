package buildgate

import (
	"errors"
	"fmt"

	"github.com/buildgate/buildgate/api"
)

// ErrSandboxLost says that a sandbox ended before it answered.
var ErrSandboxLost = errors.New("the container ended before it answered")

// Fault is an error of the gate's that has a diagnostic code of its own.
type Fault struct {
	Code      string
	Message   string
	Isolation *api.Isolation // the checks, if they are the reason
}

func (f *Fault) Error() string { return f.Message }

// IsFinal reports whether an error is a fault that will be no better the next time.
func IsFinal(err error) bool {
	fault, known := errors.AsType[*Fault](err)
	return known && (fault.Code == api.CodeNotIsolated || fault.Code == api.CodeBadChecker)
}

// FaultResult returns the verdict on a job that the gate could not build. An error that is no [Fault] is GATE0005.
func FaultResult(job *Job, err error) api.Result {
	fault, ok := errors.AsType[*Fault](err)
	if !ok {
		fault = &Fault{Code: api.CodeSandboxLost, Message: fmt.Sprintf("The sandbox could not be started, or was lost: %v", err)}
	}
	result := EmptyResult(job, api.StatusError)
	result.Diagnostics = []api.Diagnostic{GateError(fault.Code, "", fault.Message)}
	result.Counts.Errors = 1
	result.Evidence.Isolation = fault.Isolation
	return result
}

// GateError returns an error diagnostic of the gate's own.
func GateError(code, path, message string) api.Diagnostic {
	return api.Diagnostic{Severity: api.SeverityError, Code: code, Origin: api.OriginGate, Path: path, Message: message}
}

// GateWarning returns a warning of the gate's own.
func GateWarning(code, path, message string) api.Diagnostic {
	warning := GateError(code, path, message)
	warning.Severity = api.SeverityWarning
	return warning
}
