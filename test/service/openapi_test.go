package service

import (
	"bytes"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/api/openapi"
	"github.com/buildgate/buildgate/internal/gatetest"
)

func TestEveryRouteAnswersAsTheOpenAPIDocumentSays(t *testing.T) {
	g := newGate(t)
	g.addWorker(2)
	served := g.Do("GET /openapi.json", nil)
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(served.Body))
	must(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	must(t, compiler.AddResource("openapi.json", document))
	validate := func(pointer string, text []byte) error {
		schema, err := compiler.Compile("openapi.json#" + pointer)
		must(t, err)
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
		must(t, err)
		return schema.Validate(value)
	}
	if validate("/components/schemas/Build", []byte(`{"id": 1}`)) == nil || validate("/components/schemas/Submission", []byte(`{"file": []}`)) == nil {
		t.Fatal("the schemas take anything")
	}

	base := g.Build(script("error wrong"))
	round := api.Submission{Base: base.ID, Labels: map[string]string{"a": "b"}, Protect: []string{"A.cs"}, Files: []api.File{file("B.cs", "\xff", "bob")}}
	must(t, validate("/components/schemas/Submission", []byte(jsonOf(round))))
	body := lines(1, "print") + "{}\n" + lines(1, "unisolated")
	ids := map[string][]string{
		"builds":  {g.Build(round).ID, g.Submit(script("hold")).ID, "unknown"},
		"batches": {g.waitBatch(g.submitBatch(body).ID).ID, g.submitBatch(lines(1, "hold")).ID, "unknown"},
	}
	bodies := map[string][]any{"/v1/builds": {round, script("print new"), "{"}, "/v1/batches": {body, "{}", ""}}

	paths := gatetest.Decode[struct {
		Paths map[string]map[string]any `json:"paths"`
	}](served, http.StatusOK).Paths
	for _, method := range []string{"get", "post"} { // cancels last
		for path, operations := range paths {
			for variant := 0; variant < 3 && operations[method] != nil; variant++ {
				if strings.HasSuffix(path, "/events") && variant == 1 {
					continue // it would not end
				}
				target, content := path, any(nil)
				if strings.Contains(path, "{id}") {
					target = strings.Replace(path, "{id}", ids[strings.Split(path, "/")[2]][variant], 1)
				} else if method == "post" {
					content = bodies[path][variant]
				}
				answer := g.Do(strings.ToUpper(method)+" "+target, content)
				status := fmt.Sprint(answer.Status)
				if answer.Status >= http.StatusBadRequest {
					want(t, "the variant that "+target+" refuses", variant, 2)
					status = "default"
				}
				mediaType, _, _ := mime.ParseMediaType(answer.Header.Get("Content-Type"))
				pointer := pointerTo("paths", path, method, "responses", status, "content", mediaType, "schema")
				for _, value := range values(mediaType, answer.Body) {
					if err := validate(pointer, value); err != nil {
						t.Errorf("%s %s: %v", method, target, err)
					}
				}
			}
		}
	}
	want(t, "paths", len(paths), 19)
}

func pointerTo(tokens ...string) (pointer string) {
	for _, token := range tokens {
		pointer += "/" + url.PathEscape(strings.ReplaceAll(token, "/", "~1"))
	}
	return pointer
}

// values returns a body as the JSON values that its schema is about.
func values(mediaType string, body []byte) [][]byte {
	switch mediaType {
	case openapi.Lines:
		return bytes.Split(bytes.TrimSpace(body), []byte("\n"))
	case openapi.Text, openapi.Events, openapi.JUnit:
		return [][]byte{[]byte(jsonOf(string(body)))}
	}
	return [][]byte{body}
}
