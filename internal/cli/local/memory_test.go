package local

import "testing"

func TestMemoryForgetsWhatWasUsedLongestAgoButNeverTheNewest(t *testing.T) {
	m := newMemory[int](10)
	has := func(key string) bool { _, ok := m.get(key); return ok }
	m.put("a", 1, 4)
	m.put("a", 1, 4)
	m.put("b", 2, 4)
	has("a")
	m.put("c", 3, 4)
	if !has("a") || has("b") || !has("c") {
		t.Errorf("kept %v", m.entries.Keys())
	}
	m.put("huge", 4, 100)
	if !has("huge") || m.entries.Len() != 1 {
		t.Errorf("kept %v", m.entries.Keys())
	}
}
