// Package openapi makes the OpenAPI 3.1 document from a table of operations and the Go types of package api. The server
// registers its handlers from the same table, so the two cannot drift apart.
package openapi

import (
	"encoding/json"
	"reflect"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/buildgate/buildgate/api"
)

// The media types of the API.
const (
	JSON    = "application/json"
	Lines   = "application/x-ndjson"
	Problem = "application/problem+json"
	SARIF   = "application/sarif+json"
	JUnit   = "application/xml"
	Events  = "text/event-stream"
	Text    = "text/plain"
)

// Operation describes one route. Any of them can also answer with a refusal.
type Operation struct {
	Method, Path, ID, Summary string
	// Scope is what the token needs. It is empty for a route that needs no token.
	Scope      string
	Parameters []Parameter
	Body       *Content
	Responses  map[int]Content
}

// Parameter is a query parameter, or a header.
type Parameter struct {
	Name, Description string
	Header            bool
	// Type is any value of the parameter's type.
	Type any
}

// Content is a request's or a response's body.
type Content struct {
	MediaType, Description string
	// Type is any value of the body's type; of one line's, for [Lines].
	Type any

	asJSON any
}

// OrJSON returns the content with a second form, of the value's type, for a caller who asks for JSON.
func (c Content) OrJSON(value any) Content {
	c.asJSON = value
	return c
}

type generator struct{ schemas huma.Registry }

// Document returns the OpenAPI document of the operations.
func Document(version string, operations []Operation) ([]byte, error) {
	g := generator{huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)}
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "buildgate", Version: version, Description: "Builds untrusted code in a sandbox, and answers with a verdict."},
		Components: &huma.Components{
			Schemas: g.schemas, SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
		Webhooks: map[string]*huma.PathItem{"build": {Post: &huma.Operation{
			OperationID: "buildEnded", Summary: "Sent to a submission's webhook, signed as the Standard Webhooks specification says",
			RequestBody: &huma.RequestBody{Required: true, Content: g.content(Content{MediaType: JSON, Type: api.Build{}})},
			Responses:   map[string]*huma.Response{"2XX": {Description: "Delivered. Any other answer but 410 is tried again."}},
		}}},
	}
	for _, operation := range operations {
		document.AddOperation(g.operation(operation))
	}
	g.schema(api.StatusEvent{})
	g.schema(api.OutputEvent{})
	// A submission may hold no unknown field, but answers gain fields, and a generated client must put up with them.
	for name, schema := range g.schemas.Map() {
		if name != "Submission" && name != "Options" && name != "Run" {
			schema.AdditionalProperties = nil
		}
	}
	return json.MarshalIndent(document, "", "  ")
}

func (g generator) operation(from Operation) *huma.Operation {
	to := &huma.Operation{Method: from.Method, Path: from.Path, OperationID: from.ID, Summary: from.Summary}
	if from.Scope != "" {
		to.Security = []map[string][]string{{"token": {from.Scope}}}
	}
	if strings.Contains(from.Path, "{id}") {
		to.Parameters = append(to.Parameters, &huma.Param{Name: "id", In: "path", Required: true, Schema: g.schema("")})
	}
	for _, p := range from.Parameters {
		parameter := &huma.Param{Name: p.Name, In: "query", Description: p.Description, Schema: g.schema(p.Type)}
		if parameter.Schema.Nullable = false; p.Header {
			parameter.In = "header"
		}
		to.Parameters = append(to.Parameters, parameter)
	}
	if from.Body != nil {
		to.RequestBody = &huma.RequestBody{Required: true, Description: from.Body.Description, Content: g.content(*from.Body)}
	}
	to.Responses = map[string]*huma.Response{
		"default": {Description: "A refusal.", Content: g.content(Content{MediaType: Problem, Type: api.Refusal{}})},
	}
	for status, content := range from.Responses {
		to.Responses[strconv.Itoa(status)] = &huma.Response{Description: content.Description, Content: g.content(content)}
	}
	return to
}

func (g generator) content(c Content) map[string]*huma.MediaType {
	if c.MediaType == "" { // an answer with no body
		return nil
	}
	types := map[string]*huma.MediaType{c.MediaType: {Schema: g.schema(c.Type)}}
	if c.asJSON != nil {
		types[JSON] = &huma.MediaType{Schema: g.schema(c.asJSON)}
	}
	return types
}

func (g generator) schema(value any) *huma.Schema {
	return g.schemas.Schema(reflect.TypeOf(value), true, "")
}
