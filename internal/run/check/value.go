package check

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/buildgate/buildgate/internal/diagnostics"
)

// A value crosses the boundary as JSON. What JSON lacks is an object with one member, whose name is a tag:
//
//	{"$tuple": [...]}  {"$set": [...]}  {"$frozenset": [...]}  {"$dict": [[key, value], ...]}
//	{"$bytes": "hex"}  {"$float": "nan"}  {"$complex": [re, im]}  {"$iterator": [...]}
//
// An object of the function's own that looks like one of these is sent as a $dict.

// value is a parsed one.
type value struct {
	kind jsontext.Kind // or notJSON
	// text is a string's content, a number's or a literal's text, or what something that is not JSON is.
	text string
	// items has a list's items, or an object's names and values in turn.
	items []value
}

const notJSON jsontext.Kind = '?'

var errTooLarge = errors.New("it has too many parts")

// parse reads a value of at most that many parts, and returns how many it has.
func parse(text []byte, most int) (value, int, error) {
	left := most
	v, err := parseNext(jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowInvalidUTF8(true)), &left)
	return v, most - left, err
}

func parseNext(in *jsontext.Decoder, left *int) (v value, err error) {
	if *left--; *left < 0 {
		return v, errTooLarge
	}
	next, err := in.ReadToken()
	if err != nil {
		return v, err
	}
	if v.kind = next.Kind(); v.kind != '[' && v.kind != '{' {
		v.text = next.String()
		return v, nil
	}
	for in.PeekKind() != ']' && in.PeekKind() != '}' {
		item, err := parseNext(in, left)
		if err != nil {
			return v, err
		}
		v.items = append(v.items, item)
	}
	_, err = in.ReadToken()
	return v, err
}

func (v value) member(name string) (value, bool) {
	for i := 0; v.kind == '{' && i < len(v.items); i += 2 {
		if v.items[i].text == name {
			return v.items[i+1], true
		}
	}
	return value{}, false
}

func (v value) tag() string {
	if v.kind == '{' && len(v.items) == 2 && strings.HasPrefix(v.items[0].text, "$") {
		return v.items[0].text
	}
	return ""
}

// untagged returns the value as JSON has it. With lenient, a set is a list too, and an infinity a number that is too large for a float.
func (v value) untagged(lenient bool) value {
	switch tag := v.tag(); {
	case tag == "":
	case tag == "$dict":
		return v.items[1].asObject(lenient)
	case tag == "$tuple", lenient && (tag == "$set" || tag == "$frozenset"):
		v = v.items[1]
	case tag == "$float" && lenient && v.items[1].text != "nan":
		return value{kind: '0', text: strings.Replace(v.items[1].text, "inf", "1e999", 1)}
	case tag == "$float":
		return value{kind: notJSON, text: v.items[1].text}
	default:
		return value{kind: notJSON, text: "a value of the type " + tag[1:]}
	}
	for i, item := range v.items {
		v.items[i] = item.untagged(lenient)
	}
	return v
}

// asObject writes the keys of a list of pairs as JSON does.
func (v value) asObject(lenient bool) value {
	object, seen := value{kind: '{'}, map[string]bool{}
	for _, pair := range v.items {
		if len(pair.items) != 2 || pair.items[0].kind == '[' || pair.items[0].kind == '{' || seen[pair.items[0].text] {
			return value{kind: notJSON, text: "a dictionary whose keys are not distinct strings or numbers"}
		}
		seen[pair.items[0].text] = true
		object.items = append(object.items, value{kind: '"', text: pair.items[0].text}, pair.items[1].untagged(lenient))
	}
	return object
}

// escaped returns a plain value in which no object looks like a tag.
func (v value) escaped() value {
	for i, item := range v.items {
		v.items[i] = item.escaped()
	}
	if v.tag() == "" {
		return v
	}
	return value{kind: '{', items: []value{{kind: '"', text: "$dict"}, {kind: '[', items: []value{{kind: '[', items: v.items}}}}}
}

// append writes the value, until out has more than limit bytes.
func (v value) append(out []byte, limit int) []byte {
	switch v.kind {
	case '"':
		out, _ = jsontext.AppendQuote(out, v.text) // it replaces what is not UTF-8
		return out
	case notJSON:
		return append(out, "<"+v.text+">"...)
	case '[', '{':
	default:
		return append(out, v.text...)
	}
	out = append(out, byte(v.kind))
	for i := 0; i < len(v.items) && len(out) <= limit; i++ {
		if v.kind == '{' && i%2 == 1 {
			out = append(out, ':')
		} else if i > 0 {
			out = append(out, ',')
		}
		out = v.items[i].append(out, limit)
	}
	return append(out, map[jsontext.Kind]byte{'[': ']', '{': '}'}[v.kind])
}

func (v value) shown(limit int) string { return diagnostics.Clip(string(v.append(nil, limit)), limit) }

func (v value) isJSON() bool {
	return v.kind != notJSON && !slices.ContainsFunc(v.items, func(item value) bool { return !item.isJSON() })
}

// values compares two values as JSON.
type values struct {
	tolerance  *float64
	ignoreCase bool
}

const shownValue = 80

// difference says where got first differs from want, and how. Both are empty if it agrees.
func (c values) difference(want, got value) (place, what string) {
	switch {
	case want.kind != got.kind:
	case want.kind == '[':
		return c.listDifference(want, got)
	case want.kind == '{':
		return c.objectDifference(want, got)
	case want.text == got.text, want.kind == '0' && c.sameNumber(want.text, got.text), c.ignoreCase && strings.EqualFold(want.text, got.text):
		return "", ""
	case want.kind == '"':
		at := 0
		for at < min(len(want.text), len(got.text)) && want.text[at] == got.text[at] {
			at++
		}
		return "", fmt.Sprintf("expected %s, got %s", quote([]byte(want.text), at), quote([]byte(got.text), at))
	}
	return "", fmt.Sprintf("expected %s, got %s", want.shown(shownValue), got.shown(shownValue))
}

func (c values) listDifference(want, got value) (place, what string) {
	both := min(len(want.items), len(got.items))
	for i := range both {
		if place, what = c.difference(want.items[i], got.items[i]); what != "" {
			return fmt.Sprintf("[%d]%s", i, place), what
		}
	}
	switch place = fmt.Sprintf("[%d]", both); {
	case len(want.items) > both:
		return place, fmt.Sprintf("expected %s, got the end of the list", want.items[both].shown(shownValue))
	case len(got.items) > both:
		return place, fmt.Sprintf("expected the end of the list, got %s", got.items[both].shown(shownValue))
	}
	return "", ""
}

func (c values) objectDifference(want, got value) (place, what string) {
	left := map[string]value{}
	for pair := range slices.Chunk(got.items, 2) {
		left[pair[0].text] = pair[1]
	}
	for pair := range slices.Chunk(want.items, 2) {
		other, found := left[pair[0].text]
		if place, what = c.difference(pair[1], other); !found {
			place, what = "", fmt.Sprintf("expected %s, got no such key", pair[1].shown(shownValue))
		}
		if what != "" {
			return "[" + pair[0].shown(shownValue) + "]" + place, what
		}
		delete(left, pair[0].text)
	}
	for pair := range slices.Chunk(got.items, 2) {
		if _, extra := left[pair[0].text]; extra {
			return "[" + pair[0].shown(shownValue) + "]", "expected no such key, got " + pair[1].shown(shownValue)
		}
	}
	return "", ""
}

// sameNumber takes a number with a point or an exponent for the nearest float, and an integer for exactly itself.
func (c values) sameNumber(want, got string) bool {
	tolerance := 0.0
	if c.tolerance != nil {
		tolerance = *c.tolerance
	}
	if near([]byte(want), []byte(got), tolerance) {
		return true
	}
	exactly := func(text string) *big.Rat {
		if len(text) > maxNumberBytes {
			return nil
		}
		if whole, is := new(big.Int).SetString(text, 10); is {
			return new(big.Rat).SetInt(whole)
		}
		nearest, _ := strconv.ParseFloat(text, 64) // one that is too large has no exact value
		return new(big.Rat).SetFloat64(nearest)
	}
	a, b := exactly(want), exactly(got)
	return a != nil && b != nil && a.Cmp(b) == 0
}
