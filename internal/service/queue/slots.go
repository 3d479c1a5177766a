package queue

import "sync"

// slots says whether a consumer may take another task. It runs at most size urgent tasks, and takes a batch's task
// only while fewer than size of any kind run. So while batches fill it, one more slot is free for an urgent task.
type slots struct {
	size int

	mu            sync.Mutex
	open          bool
	urgent, batch int
}

func (s *slots) free(batch bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if batch {
		return s.open && s.urgent+s.batch < s.size
	}
	return s.open && s.hasUrgentRoom()
}

func (s *slots) hasUrgentRoom() bool { return s.urgent < s.size && s.urgent+s.batch <= s.size }

func (s *slots) busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open && !s.hasUrgentRoom()
}

func (s *slots) add(batch bool, n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if batch {
		s.batch += n
	} else {
		s.urgent += n
	}
}

// setOpen reports whether that is a change.
func (s *slots) setOpen(open bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := s.open != open
	s.open = open
	return changed
}
