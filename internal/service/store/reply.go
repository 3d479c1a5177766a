package store

import (
	"encoding/json"
	"strconv"

	jsonv2 "github.com/go-json-experiment/json"
)

// reply is a script's answer, or part of one: nothing, a text, a number or a list. What is absent reads as zero.
type reply struct{ value any }

func (r reply) absent() bool { return r.value == nil }

func (r reply) text() string {
	text, _ := r.value.(string)
	return text
}

func (r reply) int64() int64 {
	if n, ok := r.value.(int64); ok {
		return n
	}
	n, _ := strconv.ParseInt(r.text(), 10, 64)
	return n
}

func (r reply) int() int { return int(r.int64()) }

func (r reply) at(i int) reply {
	if list, _ := r.value.([]any); i < len(list) {
		return reply{list[i]}
	}
	return reply{}
}

func (r reply) list() []reply {
	values, _ := r.value.([]any)
	list := make([]reply, len(values))
	for i, value := range values {
		list[i] = reply{value}
	}
	return list
}

// pairs reads a list of names and values, from the index of the first name.
func (r reply) pairs(from int) map[string]reply {
	list, pairs := r.list(), map[string]reply{}
	for i := from; i+1 < len(list); i += 2 {
		pairs[list[i].text()] = list[i+1]
	}
	return pairs
}

// decode uses the newer parser, which reads a long list of files in half the time.
func (r reply) decode(into any) error { return jsonv2.Unmarshal([]byte(r.text()), into) }

// encode is for this package's own types and those of api, which hold nothing that JSON cannot.
func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}
