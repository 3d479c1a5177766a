// Package decode reads submissions from JSON and JSON Lines, within the operator's bounds.
package decode

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
	"github.com/buildgate/buildgate/internal/diagnostics"
)

// maxDepth is well above the five levels that a submission has.
const maxDepth = 16

func tooLargeBody(p buildgate.Policy) *api.Refusal {
	return api.Refuse(api.ReasonTooLarge, "", "the request is larger than %d bytes", p.MaxBodyBytes()).WithLimit(p.MaxBodyBytes())
}

// ReadBody reads one submission's bytes, and never holds more than the limit. size is -1 if it is not known.
func ReadBody(r io.Reader, size int64, p buildgate.Policy) ([]byte, *api.Refusal) {
	if size > p.MaxBodyBytes() {
		return nil, tooLargeBody(p)
	}
	// The reader may refuse, or wait until there is memory for the body. That must come before any is taken.
	if _, err := r.Read(nil); err != nil && !errors.Is(err, io.EOF) {
		return nil, brokeOff(err)
	}
	// In chunks: a buffer that doubles would hold the body twice over before it is known to fit.
	var chunks [][]byte
	next := int64(32 << 10)
	if size >= 0 {
		next = size + 1
	}
	for total := int64(0); ; next = min(next*2, 1<<20) {
		chunk := make([]byte, min(next, p.MaxBodyBytes()+1-total))
		n, err := fill(r, chunk)
		chunks, total = append(chunks, chunk[:n]), total+int64(n)
		switch {
		case total > p.MaxBodyBytes():
			return nil, tooLargeBody(p)
		case errors.Is(err, io.EOF) && len(chunks) == 1:
			return chunks[0], nil
		case errors.Is(err, io.EOF):
			return bytes.Join(chunks, nil), nil
		case err != nil:
			return nil, brokeOff(err)
		}
	}
}

func brokeOff(err error) *api.Refusal {
	if refusal, ok := errors.AsType[*api.Refusal](err); ok {
		return refusal
	}
	return api.Refuse(api.ReasonInvalidRequest, "", "the request broke off: %v", err)
}

// fill is io.ReadFull, but keeps the end of the input apart from a reader's own io.ErrUnexpectedEOF.
func fill(r io.Reader, chunk []byte) (n int, err error) {
	for n < len(chunk) && err == nil {
		var more int
		more, err = r.Read(chunk[n:])
		n += more
	}
	return n, err
}

// Decode reads a submission from JSON in UTF-8 or, with a byte order mark, UTF-16.
func Decode(body []byte, p buildgate.Policy) (api.Submission, *api.Refusal) {
	var sub api.Submission
	if int64(len(body)) > p.MaxBodyBytes() {
		return sub, tooLargeBody(p)
	}
	if refusal := CheckShape(body, p); refusal != nil {
		return sub, refusal
	}
	err := json.UnmarshalRead(decoded(body), &sub, json.RejectUnknownMembers(true), wholeNumbers)
	if err == nil {
		return sub, refuseNulls(body, sub)
	}
	var ids struct {
		Ref    string            `json:"ref"`
		Labels map[string]string `json:"labels"`
	}
	// Whatever can be read of them goes back with the refusal. A label that was no string is read as empty.
	_ = json.UnmarshalRead(decoded(body), &ids)
	maps.DeleteFunc(ids.Labels, func(_, value string) bool { return value == "" })
	return api.Submission{}, buildgate.WithIDs(explain(err, body), ids.Ref, ids.Labels)
}

// nullExpectation matches the places where null would let a case pass with any output.
var nullExpectation = regexp.MustCompile(`^/tests/cases/\d+(/expect(/stdout)?)?$`)

// refuseNulls keeps a gap in a data set from being taken for "do not compare". Anywhere else, null counts as absent.
func refuseNulls(body []byte, sub api.Submission) *api.Refusal {
	if sub.Tests == nil || !slices.ContainsFunc(sub.Tests.Cases, func(c api.Case) bool { return c.Expect.Stdout == nil && c.Expect.Value == "" }) {
		return nil
	}
	for decoder := jsontext.NewDecoder(decoded(body)); ; {
		next, err := decoder.ReadToken()
		if err != nil { // it was valid, so this is its end
			return nil
		}
		if next.Kind() == 'n' && nullExpectation.MatchString(string(decoder.StackPointer())) {
			target := targetOf(decoder.StackPointer())
			refusal := api.Refuse(api.ReasonInvalidRequest, target, "%s is null, which would pass any output; give the expected output, or leave the field out", target)
			return buildgate.WithIDs(refusal, sub.Ref, sub.Labels)
		}
	}
}

// decoded reads the body as text without making a second copy of it.
// The decoder parses a [bytes.Buffer] in place, where it would otherwise grow a buffer to twice the longest string.
func decoded(body []byte) io.Reader {
	if utf8.Valid(body) {
		return bytes.NewBuffer(bytes.TrimPrefix(body, []byte("\uFEFF")))
	}
	return text.NewReader(bytes.NewReader(body))
}

// wholeNumbers takes 60000.0 for 60000, as Python's division writes it. A number too large is as large as can be.
var wholeNumbers = json.WithUnmarshalers(json.JoinUnmarshalers(json.UnmarshalFunc(wholeNumber[int64]), json.UnmarshalFunc(wholeNumber[int])))

func wholeNumber[N int | int64](literal []byte, into *N) error {
	var number float64
	if err := json.Unmarshal(literal, &number); err != nil || number != math.Trunc(number) {
		return errors.New("not a whole number")
	}
	*into = N(max(min(number, 1<<53), -1))
	return nil
}

// CheckShape refuses broken JSON, and JSON that would take far more memory as values than it does as text.
func CheckShape(body []byte, p buildgate.Policy) *api.Refusal {
	decoder := jsontext.NewDecoder(decoded(body))
	for budget := 16*p.MaxFiles + 64*buildgate.MaxCases; budget > 0; budget-- {
		next, err := decoder.ReadToken()
		if err == nil && startsRawValue(decoder, next) {
			err = decoder.SkipValue()
		}
		switch depth := decoder.StackDepth(); {
		case errors.Is(err, io.EOF):
			return api.Refuse(api.ReasonInvalidRequest, "", `the request is empty; send JSON such as {"files": [{"path": "…", "content": "…"}]}`)
		case err != nil:
			return explain(err, body)
		case depth == 0:
			return nil
		case depth > maxDepth:
			return api.Refuse(api.ReasonInvalidRequest, "", "the request is nested more than %d levels deep", maxDepth)
		}
	}
	return api.Refuse(api.ReasonTooLarge, "files", "the request has more values than %d files need", p.MaxFiles).WithLimit(p.MaxFiles)
}

var rawValue = regexp.MustCompile(`^/tests/cases/\d+/(arguments|expect/value)$`)

// startsRawValue reports the name of a field that is kept as text, however many values it holds.
func startsRawValue(decoder *jsontext.Decoder, name jsontext.Token) bool {
	kind, tokens := decoder.StackIndex(decoder.StackDepth())
	isName := decoder.StackDepth() >= 4 && kind == '{' && tokens%2 == 1
	return isName && (name.String() == "arguments" || name.String() == "value") && rawValue.MatchString(string(decoder.StackPointer()))
}

func explain(err error, body []byte) *api.Refusal {
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		target := targetOf(semantic.JSONPointer)
		if errors.Is(err, json.ErrUnknownName) {
			return api.Refuse(api.ReasonInvalidRequest, target, "unknown field %q; %s",
				target, suggestField(semantic.GoType, semantic.JSONPointer.LastToken()))
		}
		if target == "" {
			return api.Refuse(api.ReasonInvalidRequest, "", "the request must be a JSON object")
		}
		return api.Refuse(api.ReasonInvalidRequest, target, "%s must be %s", target, kindName(semantic.GoType))
	}
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return api.Refuse(api.ReasonInvalidRequest, "", "the request is not JSON: %v", err)
	}
	body, _ = io.ReadAll(decoded(body)) // the error's offset counts decoded bytes
	cause, before := syntax.Err.Error(), body[:min(max(syntax.ByteOffset, 0), int64(len(body)))]
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		cause = "it is cut off"
	case bytes.IndexByte(body[:min(len(body), 4)], 0) >= 0:
		cause = "it looks like UTF-16 with no byte order mark; save it as UTF-8"
	case !utf8.Valid(body):
		cause += "; save it as UTF-8, and send files in other encodings as content_base64"
	}
	place := fmt.Sprint("column ", utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])+1)
	if bytes.Contains(body, []byte("\n")) { // a batch's line has its own number
		place = fmt.Sprint("line ", bytes.Count(before, []byte("\n"))+1, ", ", place)
	}
	return api.Refuse(api.ReasonInvalidRequest, targetOf(syntax.JSONPointer), "the request is not valid JSON at %s: %s", place, cause)
}

// targetOf turns /files/1/path into files[1].path.
func targetOf(pointer jsontext.Pointer) string {
	var target strings.Builder
	for token := range pointer.Tokens() {
		if index, err := strconv.ParseUint(token, 10, 32); err == nil {
			fmt.Fprintf(&target, "[%d]", index)
		} else {
			target.WriteString("." + diagnostics.Clip(token, 80))
		}
	}
	return strings.TrimPrefix(target.String(), ".")
}

// suggestField names the field that is near an unknown one or, if none is, all of them.
func suggestField(t reflect.Type, unknown string) string {
	var names []string
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !field.Anonymous {
			names = append(names, name)
		}
	}
	if name, near := text.Nearest(unknown, names); near {
		return fmt.Sprintf("did you mean %q?", name)
	}
	return "the fields there are " + strings.Join(names, ", ")
}

var kindNames = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Int64: "a whole number",
	reflect.Float64: "a number", reflect.Slice: "a list",
}

func kindName(t reflect.Type) string {
	if t.Kind() == reflect.Pointer {
		return kindName(t.Elem())
	}
	return cmp.Or(kindNames[t.Kind()], "an object")
}
