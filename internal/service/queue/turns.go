package queue

import "slices"

// turns lets queues of equal urgency take turns. asynq polls all queues in one fixed order until one has a task, so
// the first would starve the others. Only asynq's one polling goroutine uses it.
type turns struct {
	classes [][]string
	// next is, for each class, the place of the queue whose turn it is.
	next []int
	// restart cuts this pass short, since a class has queues that were passed over and may have tasks.
	restart bool
}

func newTurns(classes [][]string) *turns {
	return &turns{classes: classes, next: make([]int, len(classes))}
}

func (t *turns) find(queue string) (class, place int) {
	class = slices.IndexFunc(t.classes, func(queues []string) bool { return slices.Contains(queues, queue) })
	return class, slices.Index(t.classes[class], queue)
}

// skips reports whether this pass leaves the queue out.
func (t *turns) skips(queue string) bool {
	class, place := t.find(queue)
	return t.restart || place < t.next[class]
}

// polled notes whether a queue had a task.
func (t *turns) polled(queue string, hadTask bool) {
	class, place := t.find(queue)
	switch size := len(t.classes[class]); {
	case hadTask:
		t.next[class] = (place + 1) % size
	case place == size-1 && t.next[class] > 0:
		t.next[class], t.restart = 0, true
	}
}

// endPass reports whether the next pass must follow at once.
func (t *turns) endPass() bool {
	restart := t.restart
	t.restart = false
	return restart
}
