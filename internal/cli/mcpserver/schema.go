package mcpserver

import (
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/buildgate/buildgate/api"
)

// A tool's arguments are the fields of [api.Submission], with the types, descriptions and choices that the OpenAPI document
// takes from the same tags. So a field that the API gains is the tools' too.

// argument is one of a tool's.
type argument struct {
	// group is the object of a submission that it goes into, if any, and field its name there.
	group, field string
	// isOwn says that it is the tool's, and no part of the submission.
	isOwn  bool
	schema *jsonschema.Schema
}

// form is the arguments of a tool, by name, in order.
type form struct {
	names     []string
	arguments map[string]argument
}

// notOffered are the fields that a model has no use for. A webhook would also make the service call out.
var notOffered = []string{"webhook", "options.network"}

// prefixes go before the name of a field of these groups, if the build has one of that name too, as in run_timeout_ms.
var prefixes = map[string]string{"run": "run_", "tests": "test_"}

// newForm returns the arguments of a tool that builds, and then starts what that group of a submission asks for, if any.
func newForm(starts string) form {
	f := form{arguments: map[string]argument{}}
	submission := schemaOf(reflect.TypeFor[api.Submission]())
	groups := slices.DeleteFunc([]string{"options", "limits", starts}, func(group string) bool { return group == "" })
	for _, name := range submission.PropertyOrder {
		if prefixes[name] == "" && !slices.Contains(groups, name) && !slices.Contains(notOffered, name) {
			f.add(name, argument{field: name, schema: submission.Properties[name]})
		}
	}
	own := schemaOf(reflect.TypeFor[ownInput]())
	for _, name := range own.PropertyOrder {
		f.add(name, argument{field: name, isOwn: true, schema: own.Properties[name]})
	}
	for _, group := range groups {
		fields := submission.Properties[group]
		for _, field := range fields.PropertyOrder {
			name := field
			if _, taken := f.arguments[name]; taken {
				name = prefixes[group] + field
			}
			if !slices.Contains(notOffered, group+"."+field) {
				f.add(name, argument{group: group, field: field, schema: fields.Properties[field]})
			}
		}
	}
	// The gate's messages name a field by its place in a submission, and a model does as it is told.
	for _, group := range groups {
		description := "Where a message names " + group + ".NAME, you may give it here, or as an argument of its own."
		f.add(group, argument{field: group, schema: &jsonschema.Schema{Type: "object", Description: description}})
	}
	f.arguments["all_errors"].schema.Description += " True by default."
	return f
}

func (f *form) add(name string, a argument) {
	f.names, f.arguments[name] = append(f.names, name), a
}

func (f form) schema() *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}, PropertyOrder: f.names}
	for name, a := range f.arguments {
		s.Properties[name] = a.schema
	}
	return s
}

// schemaOf returns the schema of one of the API's types.
func schemaOf(t reflect.Type) *jsonschema.Schema {
	anyValue := map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[api.JSON](): {}}
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: anyValue})
	if err != nil {
		panic(err) // the types hold nothing that JSON cannot
	}
	annotate(s, t)
	return s
}

// annotate adds what the doc and enum tags say.
func annotate(s *jsonschema.Schema, t reflect.Type) {
	if len(s.Types) == 2 { // null stands for an absent field, and some hosts take only one type
		s.Type, s.Types = s.Types[1], nil
	}
	switch t.Kind() {
	case reflect.Pointer:
		annotate(s, t.Elem())
	case reflect.Slice:
		annotate(s.Items, t.Elem())
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if property := s.Properties[name]; property != nil {
				annotate(property, field.Type)
				if doc := field.Tag.Get("doc"); doc != "" {
					property.Description = doc
				}
				for choice := range strings.FieldsFuncSeq(field.Tag.Get("enum"), func(r rune) bool { return r == ',' }) {
					property.Enum = append(property.Enum, choice)
				}
			}
		}
	default:
	}
}
