package promises

import (
	"fmt"
	"maps"
	"slices"
	"testing"
)

// losses says where decoded JSON lacks or changes something that it once had. A field that an object gains is no loss.
func losses(path string, was, now any) (found []string) {
	switch was := was.(type) {
	case map[string]any:
		object, ok := now.(map[string]any)
		if !ok {
			return []string{fmt.Sprintf("%s was an object, and is %v", path, now)}
		}
		for _, name := range slices.Sorted(maps.Keys(was)) {
			value, present := object[name]
			if !present {
				found = append(found, fmt.Sprintf("%s.%s is gone", path, name))
				continue
			}
			found = append(found, losses(path+"."+name, was[name], value)...)
		}
	case []any:
		list, ok := now.([]any)
		if !ok || len(list) != len(was) {
			return []string{fmt.Sprintf("%s was a list of %d, and is %.300s", path, len(was), fmt.Sprint(now))}
		}
		for i := range was {
			found = append(found, losses(fmt.Sprintf("%s[%d]", path, i), was[i], list[i])...)
		}
	default:
		if was != now {
			return []string{fmt.Sprintf("%s was %#v, and is %#v", path, was, now)}
		}
	}
	return found
}

// wantKept fails the test unless every field in the JSON of was has the same value in that of now.
func wantKept(t *testing.T, what string, was, now any) {
	t.Helper()
	for _, loss := range losses("", decode[any](t, encode(t, was)), decode[any](t, encode(t, now))) {
		t.Errorf("%s: %s", what, loss)
	}
}

func TestOnlyAGainedFieldIsNoLoss(t *testing.T) {
	was := decode[any](t, []byte(`{"a": 0, "b": [{"c": "x"}]}`))
	for now, want := range map[string]int{
		`{"a": 0, "b": [{"c": "x", "d": 1}], "e": 2}`: 0,
		`{"b": [{"c": "x"}]}`:                         1,
		`{"a": "0", "b": [{"c": "y"}]}`:               2,
		`{"a": 0, "b": [{"c": "x"}, {"c": "x"}]}`:     1,
		`{"a": {}, "b": [null]}`:                      2,
	} {
		got := losses("", was, decode[any](t, []byte(now)))
		if len(got) != want {
			t.Errorf("%s: want %d losses, got %q", now, want, got)
		}
	}
}
