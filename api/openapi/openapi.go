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

// wholeLines is another name of [Lines]. Under it the document describes a whole body, as a list of its lines.
const wholeLines = "application/jsonl"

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
	g.schemas.RegisterTypeAlias(reflect.TypeFor[api.JSON](), reflect.TypeFor[any]())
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
	// OpenAPI 3.1 has no place for the data of server-sent events, and a schema that nothing refers to is left out.
	output := g.schema(api.OutputEvent{})
	document.Extensions = map[string]any{"x-events": map[string]*huma.Schema{
		"status": g.schema(api.StatusEvent{}), "output": output, "run_output": output, "result": g.schema(api.Build{}),
	}}
	// A submission may hold no unknown field, but answers gain fields, and a generated client must put up with them.
	for name, schema := range g.schemas.Map() {
		if name != "Submission" && name != "Options" && name != "Run" {
			schema.AdditionalProperties = nil
		}
	}
	g.sharpenAnswers()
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
		if line := to.RequestBody.Content[Lines]; line != nil {
			to.RequestBody.Content[wholeLines] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeArray, Items: line.Schema}}
		}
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

// sharpenAnswers says what the Go types' tags leave out, so that generated types need no checks for what cannot happen.
func (g generator) sharpenAnswers() {
	all, sent := g.schemas.Map(), map[*huma.Schema]bool{}
	g.reach(all["Submission"], sent)
	for _, schema := range all {
		for _, property := range schema.Properties {
			// A caller may send null for any list. An answer leaves an empty one out.
			if property.Type == huma.TypeArray && !sent[schema] {
				property.Nullable = false
			}
		}
	}
	build := all["Build"].Properties
	all["StatusEvent"].Properties["status"].Enum = build["status"].Enum
	build["checked"].AdditionalProperties = &huma.Schema{Type: huma.TypeString, Enum: all["Unchecked"].Properties["needs"].Enum}
}

// reach marks a schema, and all that it holds.
func (g generator) reach(schema *huma.Schema, reached map[*huma.Schema]bool) {
	if schema == nil || reached[schema] {
		return
	}
	reached[schema] = true
	if schema.Ref != "" {
		g.reach(g.schemas.SchemaFromRef(schema.Ref), reached)
	}
	g.reach(schema.Items, reached)
	for _, property := range schema.Properties {
		g.reach(property, reached)
	}
}
