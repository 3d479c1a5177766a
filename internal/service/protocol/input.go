package protocol

import (
	"bytes"
	"encoding/base64"
	"math"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/buildgate/text"
)

// Fields are the members of a request. As in both services, unknown ones are ignored, null stands for an absent one, and
// a number or a truth value may be in quotes. Reading one that is wrong notes a refusal.
type Fields struct {
	Values   map[string]jsontext.Value
	Refusals []*api.Refusal
}

// ReadFields reads a JSON object.
func ReadFields(body []byte, policy buildgate.Policy) (*Fields, error) {
	if len(bytes.TrimSpace(body)) == 0 {
		return nil, api.Refuse(api.ReasonInvalidRequest, "", "the request is empty")
	}
	if refusal := decode.CheckShape(body, policy); refusal != nil {
		return nil, refusal
	}
	fields := &Fields{}
	if err := json.UnmarshalRead(text.NewReader(bytes.NewReader(body)), &fields.Values); err != nil || fields.Values == nil {
		return nil, api.Refuse(api.ReasonInvalidRequest, "", "the request must be one JSON object")
	}
	return fields, nil
}

// Refuse notes what is wrong with a field.
func (f *Fields) Refuse(name, format string, args ...any) {
	f.Refusals = append(f.Refusals, api.Refuse(api.ReasonInvalidRequest, name, format, args...))
}

// Has reports whether the field is there.
func (f *Fields) Has(name string) bool {
	return len(f.Values[name]) > 0 && f.Values[name].Kind() != 'n'
}

// Read reads a field, if it is there. kind completes the sentence "It must be".
func (f *Fields) Read(name, kind string, into any) {
	if f.Has(name) && json.Unmarshal(f.Values[name], into) != nil {
		f.Refuse(name, "must be %s", kind)
	}
}

// Text returns a string, or a number as it was written.
func (f *Fields) Text(name string) (value string) {
	if f.Values[name].Kind() == '0' {
		return string(f.Values[name])
	}
	f.Read(name, "a string", &value)
	return value
}

// Number returns otherwise for a field that is absent, blank or wrong.
func (f *Fields) Number(name string, otherwise float64) float64 {
	value := otherwise
	if literal := f.literal(name); literal != "" && json.Unmarshal([]byte(literal), &value) != nil {
		f.Refuse(name, "is not a number")
		return otherwise
	}
	return value
}

// Truth is false for a field that is absent, blank or wrong.
func (f *Fields) Truth(name string) bool {
	switch strings.ToLower(f.literal(name)) {
	case "true", "1":
		return true
	case "false", "0", "":
	default:
		f.Refuse(name, "must be true or false")
	}
	return false
}

func (f *Fields) literal(name string) string {
	if literal := strings.Trim(string(f.Values[name]), `" `); literal != "null" {
		return literal
	}
	return ""
}

// Base64 decodes a field's text, which may have line breaks and lack its padding.
func (f *Fields) Base64(name, encoded string) []byte {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "= \t\r\n"))
	if err != nil {
		f.Refuse(name, "is not base64: %v", err)
	}
	return data
}

// Whole rounds a limit up, so that a small one never becomes zero, which would mean the default.
func Whole(amount float64) int64 { return int64(min(math.Ceil(amount), 1<<53)) }
