// Package sandboxfusion speaks SandboxFusion's /run_code. docs/protocols.md lists what differs from the original.
package sandboxfusion

import (
	"net/http"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/protocol"
)

// Protocol is the translator. Its callers send no header, so each route also takes the token as a segment of its path.
var Protocol = protocol.Protocol{
	Name: "sandboxfusion",
	Routes: []protocol.Route{
		{Method: http.MethodPost, Path: "/run_code", Scope: buildgate.ScopeBuild, Handle: runCode},
		{Method: http.MethodPost, Path: "/t/:token/run_code", Scope: buildgate.ScopeBuild, Handle: runCode},
		{Method: http.MethodGet, Path: "/v1/ping", Handle: ping},
		{Method: http.MethodGet, Path: "/t/:token/v1/ping", Handle: ping},
	},
	Token:  func(_ http.Header, param func(string) string) string { return param("token") },
	Refuse: refuse,
	// No caller asks again, and a day of a training run's inputs and outputs would fill the tenant's storage.
	Retention: 2 * time.Minute,
}

func ping(protocol.Call) (protocol.Answer, error) {
	return protocol.Answer{Status: http.StatusOK, Body: "pong"}, nil
}

// largeBytes of input or output could fill a tenant's storage even within the short retention. A smaller build is not
// worth the write that releases it.
const largeBytes = 32 << 10

func runCode(call protocol.Call) (protocol.Answer, error) {
	request, work, err := read(call)
	if err != nil {
		return protocol.Answer{}, err
	}
	build, err := call.Submit(work.submission, work.foreign, request.patience)
	if err != nil {
		return protocol.Answer{}, err
	}
	if !build.Status.Ended() {
		call.Cancel(build.ID) // nobody could fetch its answer
		return protocol.Answer{}, api.Refuse(api.ReasonUnavailable, "", "the gate could not finish this in time, and has cancelled it; try again")
	}
	if request.bytes > largeBytes || build.Run != nil && len(build.Run.Stdout)+len(build.Run.Stderr) > largeBytes {
		call.Release(build.ID)
	}
	return protocol.Answer{Status: http.StatusOK, Body: request.answer(build)}, nil
}

// problem is one of the complaints in an answer with the status 422.
type problem struct {
	Location []string `json:"loc"`
	Message  string   `json:"msg"`
	Type     string   `json:"type"`
}

// ownNames has the request's names for the fields of a submission.
var ownNames = map[string]string{
	"toolchain": "language", "limits.timeout_ms": "compile_timeout", "run.fetch": "fetch_files",
	"run.timeout_ms": "run_timeout", "tests.timeout_ms": "run_timeout", "run.memory_mb": "memory_limit_MB", "tests.memory_mb": "memory_limit_MB",
}

func refuse(refusal *api.Refusal) protocol.Answer {
	field, _, _ := strings.Cut(refusal.Target, "[")
	own, renamed := ownNames[field]
	switch {
	case protocol.Busy(refusal): // the one status after which verl tries again
		return protocol.Answer{Status: http.StatusGatewayTimeout, Body: map[string]string{"detail": refusal.Detail}}
	case renamed:
		field = own
	case refusal.Status != http.StatusBadRequest:
		return protocol.Answer{Status: refusal.Status, Body: map[string]string{"detail": refusal.Detail}}
	}
	complaint := problem{Location: []string{"body"}, Message: refusal.Detail, Type: "value_error"}
	if field != "" {
		complaint.Location = append(complaint.Location, field)
	}
	return protocol.Answer{Status: http.StatusUnprocessableEntity, Body: map[string][]problem{"detail": {complaint}}}
}
