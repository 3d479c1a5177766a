package guest

import (
	"os"
	"sync"
	"time"
)

// answerTime is how long the other side of a talk may take to answer, or to say that it is busy, before the program's
// wait counts against its time.
const answerTime = 500 * time.Millisecond

// inbox holds the input of a program that talks. It never blocks the worker: the other side's output limit bounds it.
type inbox struct {
	leads   bool
	arrived chan struct{}
	// stopped is closed for [NoticeStop].
	stopped chan struct{}

	mu        sync.Mutex
	pending   []byte
	ended     bool
	excusedTo time.Time
	stopOnce  sync.Once
}

func newInbox(leads bool) *inbox {
	return &inbox{leads: leads, arrived: make(chan struct{}, 1), stopped: make(chan struct{}), excusedTo: time.Now().Add(answerTime)}
}

// add drops what comes after the talk has ended, when there is no inbox.
func (in *inbox) add(input []byte, notice Notice) {
	switch {
	case in == nil:
	case notice == NoticeBusy:
		in.excuse()
	case notice == NoticeStop:
		in.stopOnce.Do(func() { close(in.stopped) })
	default:
		in.mu.Lock()
		defer in.mu.Unlock()
		in.pending, in.ended, in.excusedTo = append(in.pending, input...), in.ended || notice == NoticeEnd, time.Time{}
		select {
		case in.arrived <- struct{}{}:
		default:
		}
	}
}

// deliver writes the input to the pipe as it comes, until that or the program ends.
func (in *inbox) deliver(pipe *os.File, programEnded <-chan struct{}) {
	defer closeAll(pipe)
	for ended := false; !ended; {
		select {
		case <-in.arrived:
		case <-programEnded:
			return
		}
		in.mu.Lock()
		input := in.pending
		in.pending, ended = nil, in.ended
		in.mu.Unlock()
		_, _ = pipe.Write(input) // a program need not read all of its input
	}
}

// excuse notes that it is the other side's turn.
func (in *inbox) excuse() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.excusedTo = time.Now().Add(answerTime)
}

// excuses reports whether a program that does nothing now is waiting for the other side.
func (in *inbox) excuses() bool {
	if in == nil {
		return false
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	return !in.ended && (in.leads || time.Now().Before(in.excusedTo))
}
