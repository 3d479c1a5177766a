// Typegen writes the Python client's types from the OpenAPI document. Run it with `go generate ./clients/...`.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/buildgate/buildgate/internal/service/httpapi"
)

//go:generate go run .

const typesFile = "../src/buildgate/types.py"

// The types refer to each other in any order, so each reference is in quotes. Postponing all annotations would hide
// NotRequired from TypedDict at run time.
const preamble = `# Code generated from the OpenAPI document by "go generate ./clients/...". DO NOT EDIT.
# ruff: noqa: E501
# fmt: off
"""What crosses the wire. At run time each is a plain dict, and an answer may have more fields than these."""

from typing import Any, Literal, NotRequired, TypedDict
`

type schema struct {
	Ref         string            `json:"$ref"`
	Type        any               `json:"type"` // a name, or a list of a name and "null"
	Description string            `json:"description"`
	Enum        []string          `json:"enum"`
	Items       *schema           `json:"items"`
	Properties  map[string]schema `json:"properties"`
	Required    []string          `json:"required"`
	Values      json.RawMessage   `json:"additionalProperties"`
}

func main() {
	text, err := generate()
	if err == nil {
		err = os.WriteFile(typesFile, []byte(text), 0o600)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generate() (string, error) {
	data, err := httpapi.Document("")
	if err != nil {
		return "", err
	}
	var document struct {
		Components struct{ Schemas map[string]schema }
	}
	if err := json.Unmarshal(data, &document); err != nil {
		return "", err
	}
	text, schemas := preamble, document.Components.Schemas
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		fields, err := fieldsOf(schemas[name])
		if err != nil {
			return "", fmt.Errorf("%s.%w", name, err)
		}
		text += fmt.Sprintf("\n\nclass %s(TypedDict):\n%s", name, fields)
	}
	return text, nil
}

func fieldsOf(object schema) (text string, err error) {
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		field := object.Properties[name]
		annotation, err := typeOf(field)
		if err != nil {
			return "", fmt.Errorf("%s: %w", name, err)
		}
		if !slices.Contains(object.Required, name) {
			annotation = "NotRequired[" + annotation + "]"
		}
		text += fmt.Sprintf("    %s: %s\n", name, annotation)
		if field.Description != "" {
			text += fmt.Sprintf("    \"\"%s\"\"\n", strconv.Quote(field.Description))
		}
	}
	return text, nil
}

// typeOf leaves out None, since the gate takes null for an absent field and never answers with one.
func typeOf(s schema) (string, error) {
	kind := s.Type
	if list, ok := kind.([]any); ok {
		kind = list[0]
	}
	switch {
	case s.Ref != "":
		return strconv.Quote(path.Base(s.Ref)), nil
	case len(s.Enum) > 0:
		return `Literal["` + strings.Join(s.Enum, `", "`) + `"]`, nil
	case kind == nil:
		return "Any", nil
	case kind == "array":
		item, err := typeOf(*s.Items)
		return "list[" + item + "]", err
	case kind == "object":
		var values schema
		if err := json.Unmarshal(s.Values, &values); err != nil {
			return "", err
		}
		value, err := typeOf(values)
		return "dict[str, " + value + "]", err
	}
	name, known := map[any]string{"string": "str", "integer": "int", "number": "float", "boolean": "bool"}[kind]
	if !known {
		return "", fmt.Errorf("no Python type stands for %v", s.Type)
	}
	return name, nil
}
