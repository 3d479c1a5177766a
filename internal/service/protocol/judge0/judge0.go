// Package judge0 speaks the API of Judge0 CE 1.13. A submission becomes a build with one case. docs/protocols.md lists
// what differs from the original.
package judge0

import (
	"net/http"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/protocol"
)

// Name is the protocol's.
const Name = "judge0"

// Protocol is the translator.
var Protocol = protocol.Protocol{
	Name: Name,
	Routes: []protocol.Route{
		post("/submissions", create), get("/submissions/:id", show),
		post("/submissions/batch", createBatch), get("/submissions/batch", showBatch),
		get("/languages", listLanguages), get("/languages/all", listLanguages), get("/languages/:id", showLanguage),
		get("/statuses", listStatuses), get("/config_info", configInfo), get("/about", about),
	},
	Token:  func(header http.Header, _ func(string) string) string { return header.Get("X-Auth-Token") },
	Refuse: refuse,
}

type handler = func(protocol.Call) (protocol.Answer, error)

func get(path string, handle handler) protocol.Route {
	return protocol.Route{Method: http.MethodGet, Path: path, Scope: buildgate.ScopeRead, Handle: handle}
}

func post(path string, handle handler) protocol.Route {
	return protocol.Route{Method: http.MethodPost, Path: path, Scope: buildgate.ScopeBuild, Handle: handle}
}

func ok(body any) (protocol.Answer, error) {
	return protocol.Answer{Status: http.StatusOK, Body: body}, nil
}

func badRequest(format string, args ...any) error {
	return api.Refuse(api.ReasonInvalidRequest, "", format, args...)
}

func notFound() error { return api.Refuse(api.ReasonNotFound, "", "Not Found") }

func refuse(refusal *api.Refusal) protocol.Answer {
	body := map[string]any{"error": refusal.Detail}
	switch {
	case refusal.Reason == api.ReasonQueueFull:
		body["error"], body["detail"] = "queue is full", refusal.Detail
		fallthrough
	case protocol.Busy(refusal):
		return protocol.Answer{Status: http.StatusServiceUnavailable, Body: body}
	case refusal.Status == http.StatusNotFound:
		body["status"] = refusal.Status
	}
	return protocol.Answer{Status: refusal.Status, Body: body}
}

// complaints are what is wrong with a submission, by field.
type complaints map[string][]string

// ownNames has the request's names for the fields of a submission that admission can refuse.
var ownNames = map[string]string{
	"toolchain": "language_id", "webhook": "callback_url", "tests.cases": "stdin", "files": "additional_files",
}

// complaintOf reports false for a refusal that is not about one of the submission's fields.
func complaintOf(refusal *api.Refusal) (complaints, bool) {
	field, _, _ := strings.Cut(refusal.Target, "[")
	own, known := ownNames[field]
	if refusal.Target == "files[0]" {
		own = "source_code"
	}
	return complaints{own: {refusal.Detail}}, known && !protocol.Busy(refusal) && refusal.Reason != api.ReasonInsufficientScope
}
