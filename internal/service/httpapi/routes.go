package httpapi

import (
	"net/http"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/api/openapi"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// route is an operation and its handler. The router, the checks of scope and query, and the OpenAPI document all come
// from this one table.
type route struct {
	openapi.Operation
	handle func(*call) error
}

func (s *server) routes() []route {
	const read, admin = buildgate.ScopeRead, buildgate.ScopeAdmin
	var (
		wait   = query("wait", 0.0, "Hold the answer until it has ended, for at most this many seconds, up to 300.")
		limit  = query("limit", 0, "The size of a page: 50 unless given, and at most 200.")
		cursor = query("cursor", "", "The `next` of the page before.")
		key    = header(idempotencyHeader, "A retry with this key and the same body gets what the first request made.")

		ended   = jsonOf(api.Build{}, "The build has ended.")
		pending = jsonOf(api.Build{}, "The build has not ended. Location names it.")
		batch   = jsonOf(api.Batch{}, "The batch's progress.")
		healthy = jsonOf(api.Health{}, "It is.")
	)
	return []route{
		post("/v1/builds", "submitBuild", "Submit a build", s.submit).with(wait, key).
			takes(jsonOf(api.Submission{}, "The files, and how to build them.")).gives(ended).accepts(pending),
		get("/v1/builds", "listBuilds", "List builds, newest first", read, s.listBuilds).with(
			query("status", "", "Only builds with this status."),
			query("label", []string{}, "Only builds with this label, as name:value. It can be repeated."),
			query("batch", "", "Only this batch's builds."),
			query("base", "", "Only the rounds on this build."), limit, cursor,
		).gives(jsonOf(api.BuildList{}, "A page.")),
		get("/v1/builds/{id}", "getBuild", "Read a build", read, s.getBuild).with(wait).
			gives(jsonOf(api.Build{}, "The build. With `wait`, it has ended.")).
			accepts(jsonOf(api.Build{}, "Only with `wait`: it has not ended.")),
		post("/v1/builds/{id}/cancel", "cancelBuild", "Stop a build; an ended one is returned as it is", s.cancelBuild).gives(ended),
		erase("/v1/builds/{id}", "deleteBuild", "Stop a build, and erase it with the files that no other build needs", s.deleteBuild),
		get("/v1/builds/{id}/events", "streamEvents", "Follow a build", read, s.events).
			with(header(lastEventHeader, "Go on after the event with this id.")).
			gives(content(openapi.Events, "",
				"Events: `status` (a StatusEvent), `output` and `run_output` (each an OutputEvent), and last `result` (the Build).")),
		get("/v1/builds/{id}/feedback", "getFeedback", "Render a build for a model's next prompt", read, s.feedback).with(
			query("author", "", "Only the diagnostics on this author's files, those on no file, crashes and failed tests."),
			query("max_chars", 0, "Cut the text to this many characters."), wait,
		).gives(content(openapi.Text, "", "The feedback. With `Accept: application/json`, every author's.").OrJSON(api.Feedback{})),
		get("/v1/builds/{id}/sarif", "getSARIF", "Render a build as SARIF 2.1.0", read, s.sarif).with(wait).
			gives(content(openapi.SARIF, map[string]any{}, "The log.")),
		get("/v1/builds/{id}/junit", "getJUnit", "Render a build and its tests as JUnit XML", read, s.junit).with(wait).
			gives(content(openapi.JUnit, "", "The report. It is green only if the build passed.")),
		get("/v1/builds/{id}/files", "getFiles", "Read a build's files, its base's included", read, s.files).
			gives(jsonOf(api.FileList{}, "The files.")),

		post("/v1/batches", "submitBatch", "Submit a batch", s.submitBatch).with(wait, key).
			takes(content(openapi.Lines, api.Submission{}, "A submission on each line.")).
			gives(jsonOf(api.Batch{}, "Only with `wait`: the batch has ended.")).
			accepts(jsonOf(api.Batch{}, "The batch was taken. Location names it.")),
		get("/v1/batches", "listBatches", "List batches, newest first", read, s.listBatches).with(limit, cursor).
			gives(jsonOf(api.BatchList{}, "A page.")),
		get("/v1/batches/{id}", "getBatch", "Read a batch's progress, and its pass@k", read, s.getBatch).with(
			query("group_by", "", "Grade the batch. Lines with the same value of this label are the samples of one problem."),
			query("k", "", "With group_by: the values of k, such as 1,5,10. It is 1 unless given."), wait,
		).gives(batch).accepts(jsonOf(api.Batch{}, "Only with `wait`: it has not ended.")),
		get("/v1/batches/{id}/results", "getBatchResults", "Read a batch's lines as they stand, in input order", read, s.batchResults).with(
			query("status", "", "Only lines whose build has this status, or `refused`. Then offset and limit count only those."),
			query("offset", 0, "Leave out this many results at the start."),
			query("limit", 0, "At most this many results; all unless given."), wait,
		).gives(content(openapi.Lines, api.BatchResult{}, "A result on each line.")),
		post("/v1/batches/{id}/cancel", "cancelBatch", "Stop a batch's unfinished builds", s.cancelBatch).gives(batch),
		erase("/v1/batches/{id}", "deleteBatch", "Stop a batch, and erase it with all its builds", s.deleteBatch),

		get("/v1/stats", "getStats", "Read the tenant's figures over time", read, s.stats).with(
			query("step", 0, "The seconds in each point: 10 (the default), 60 or 900."),
			query("points", 0, "How many of the latest points: 96 unless given, and at most that."),
		).gives(jsonOf(api.Stats{}, "The figures.")),
		get("/v1/grant", "getGrant", "Read the token's tenant and scopes", read, s.grant).gives(jsonOf(api.Grant{}, "What the token may do.")),
		get("/v1/workers", "listWorkers", "List the workers and their pools", admin, s.workers).
			gives(jsonOf(api.WorkerList{}, "The workers.")),
		get("/v1/toolchains", "listToolchains", "Read what the gate builds with, and its limits", read, s.toolchains).
			gives(jsonOf(api.Toolchains{}, "The toolchains.")),
		get("/healthz", "getHealth", "Is the API up?", "", s.healthz).gives(healthy),
		get("/readyz", "getReadiness", "Would Redis take a build, and can a worker build?", "", s.readyz).gives(healthy),
		get("/openapi.json", "getOpenAPI", "Read this document", "", s.openAPI).gives(jsonOf(map[string]any{}, "The document.")),
	}
}

func get(path, id, summary string, scope buildgate.Scope, handle func(*call) error) route {
	return route{openapi.Operation{
		Method: http.MethodGet, Path: path, ID: id, Summary: summary, Scope: string(scope), Responses: map[int]openapi.Content{},
	}, handle}
}

// post returns a route that starts or stops builds, and so needs the scope to build.
func post(path, id, summary string, handle func(*call) error) route {
	r := get(path, id, summary, buildgate.ScopeBuild, handle)
	r.Method = http.MethodPost
	return r
}

func erase(path, id, summary string, handle func(*call) error) route {
	r := post(path, id, summary, handle)
	r.Method, r.Responses[http.StatusNoContent] = http.MethodDelete, openapi.Content{Description: "It is gone."}
	return r
}

func (r route) with(parameters ...openapi.Parameter) route {
	r.Parameters = parameters
	return r
}

func (r route) takes(body openapi.Content) route {
	r.Body = &body
	return r
}

func (r route) gives(body openapi.Content) route {
	r.Responses[http.StatusOK] = body
	return r
}

func (r route) accepts(body openapi.Content) route {
	r.Responses[http.StatusAccepted] = body
	return r
}

func query(name string, of any, description string) openapi.Parameter {
	return openapi.Parameter{Name: name, Type: of, Description: description}
}

func header(name, description string) openapi.Parameter {
	return openapi.Parameter{Name: name, Header: true, Type: "", Description: description}
}

func content(mediaType string, of any, description string) openapi.Content {
	return openapi.Content{MediaType: mediaType, Type: of, Description: description}
}

func jsonOf(of any, description string) openapi.Content {
	return content(openapi.JSON, of, description)
}
