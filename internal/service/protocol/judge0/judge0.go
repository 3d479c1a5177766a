// Package judge0 speaks the API of Judge0 CE and Extra CE 1.13. A submission becomes a build with one case. docs/protocols.md lists
// what differs from the original.
package judge0

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/protocol"
)

// Name is the protocol's.
const Name = "judge0"

// Protocol is the translator.
var Protocol = protocol.Protocol{
	Name:   Name,
	Routes: slices.Concat(standard.routes(""), standard.routes("/t/:token"), extra.routes("/extra"), extra.routes("/t/:token/extra")),
	Token: func(header http.Header, param func(string) string) string {
		return cmp.Or(param("token"), header.Get("X-Auth-Token"))
	},
	Refuse: refuse,
	// A caller that only takes callbacks reads nothing, and its run must not fill the tenant's storage either.
	ReleaseAfter: 10 * time.Minute,
}

// edition is one of Judge0's two servers, which number their languages differently. Its own client asks for the second
// unless it is told a language.
type edition struct {
	// version is that of Judge0, by which the client chooses language ids.
	version   string
	languages []language
}

func (e edition) routes(base string) []protocol.Route {
	routes := []protocol.Route{
		post("/submissions", e.create), get("/submissions/:id", show),
		post("/submissions/batch", e.createBatch), get("/submissions/batch", showBatch),
		// Its answer is the submission, so it needs the scope to read as well as that to build.
		{Method: http.MethodDelete, Path: "/submissions/:id", Scope: buildgate.ScopeRead, Handle: erase},
		get("/languages", e.listLanguages), get("/languages/all", e.listLanguages), get("/languages/:id", e.showLanguage),
		get("/statuses", listStatuses), get("/config_info", configInfo), get("/about", e.about),
	}
	for i := range routes {
		routes[i].Path = base + routes[i].Path
	}
	return routes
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
	"options.standard": "compiler_options", "options.defines": "compiler_options",
}

// complaintOf reports false for a refusal that is not about one of the submission's fields.
func complaintOf(refusal *api.Refusal) (complaints, bool) {
	field, _, _ := strings.Cut(refusal.Target, "[")
	own, known := ownNames[field]
	switch refusal.Target {
	case "files[0]":
		own = "source_code"
	case "tests.cases[0].expect.stdout":
		own = "expected_output"
	}
	return complaints{own: {refusal.Detail}}, known && !protocol.Busy(refusal) && refusal.Reason != api.ReasonInsufficientScope
}
