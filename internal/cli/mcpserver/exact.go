package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/buildgate/buildgate/api"
)

type object = map[string]json.RawMessage

// keepValuesExact turns each case's arguments and expected value into a string that holds its JSON. The SDK would
// otherwise read their numbers as floats, which lose digits, and take null for no value.
func keepValuesExact(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		if call, ok := request.(*mcp.CallToolRequest); ok && call.Params != nil && call.Params.Name == "test" {
			call.Params.Arguments = edited(call.Params.Arguments, func(input object) {
				editMember(input, "cases", quoteValues)
			})
		}
		return next(ctx, method, request)
	}
}

func quoteValues(cases []object) {
	for _, c := range cases {
		quote(c, "arguments")
		editMember(c, "expect", func(expect object) { quote(expect, "value") })
	}
}

func quote(in object, name string) {
	if value, given := in[name]; given {
		in[name], _ = json.Marshal(string(value)) // a string always can be
	}
}

func editMember[T any](in object, name string, edit func(T)) {
	if value, given := in[name]; given {
		in[name] = edited(value, edit)
	}
}

// edited leaves JSON of another shape as it is, for the tool's schema to refuse.
func edited[T any](text json.RawMessage, edit func(T)) json.RawMessage {
	var value T
	if json.Unmarshal(text, &value) != nil {
		return text
	}
	edit(value)
	text, _ = json.Marshal(value) // it was just read
	return text
}

// exact returns the JSON that keepValuesExact has quoted, which is empty if there was none.
func exact(quoted any) api.JSON {
	text, _ := quoted.(string)
	return api.JSON(text)
}
