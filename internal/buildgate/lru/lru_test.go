package lru

import "testing"

func TestMemoryForgetsWhatWasUsedLongestAgoButNeverTheNewest(t *testing.T) {
	m := New[int](10)
	has := func(key string) bool { _, ok := m.Get(key); return ok }
	m.Put("a", 1, 4)
	m.Put("a", 1, 4)
	m.Put("b", 2, 4)
	has("a")
	m.Put("c", 3, 4)
	if !has("a") || has("b") || !has("c") {
		t.Errorf("kept %v", m.entries.Keys())
	}
	m.Put("huge", 4, 100)
	if !has("huge") || m.entries.Len() != 1 {
		t.Errorf("kept %v", m.entries.Keys())
	}
}
