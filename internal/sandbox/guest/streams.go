package guest

import (
	"errors"
	"os"
	"syscall"
)

// streams are the guest's ends of a program's descriptors.
type streams struct {
	// theirs are the program's ends. The pipes among them are closed once it has started.
	theirs, theirPipes []*os.File
	ours               []*os.File
	err                error

	// Standard input is a file, or input is a pipe, or both. Standard output is either a spool or a capture.
	stdin, input *os.File
	stdinBytes   int64
	spool        *spool
	stdout       *capture
	stderr       *capture
	captures     []*capture
}

// openStreams makes the descriptors that a request asks for. count hears of all that comes through a pipe.
func (s *Supervisor) openStreams(r received, count func(int)) (*streams, error) {
	all, program, live := &streams{}, Program{}, s.sendLive
	if r.Program != nil {
		program = *r.Program
	}
	if program.Talks {
		live = func(output []byte) {
			r.inbox.excuse()
			s.sendLive(output)
		}
	}
	stdin, streamed := r.body, r.Stream
	if program.Channel {
		stdin, streamed = nil, 0
	}
	if r.Program == nil || s.Jail == nil || program.Talks && !program.Channel {
		if all.addInput(); program.Channel {
			closeAll(all.input)
		}
		all.stdout = all.addCapture(count, r.MaxOutput, streamed, live)
	} else {
		all.stdin, all.stdinBytes = all.addFile(s.Jail.NewFile(stdin, false)), int64(len(stdin))
		all.spool = &spool{jail: s.Jail, file: all.addFile(s.Jail.NewFile(nil, true)), half: int64(r.MaxOutput / 2), stream: streamed, follows: program.Follow}
		all.spool.send = func(output []byte) { s.send(Reply{Live: true}, output, program.Follow) }
	}
	all.stderr = all.addCapture(count, r.MaxOutput, 0, nil)
	if program.Channel {
		all.addInput()
		all.addCapture(count, 0, r.Stream, live)
	}
	return all, all.err
}

func (s *streams) addFile(file *os.File, err error) *os.File {
	s.theirs, s.ours, s.err = append(s.theirs, file), append(s.ours, file), errors.Join(s.err, err)
	return file
}

func (s *streams) addPipe(theirs, ours *os.File, err error) {
	s.theirs, s.theirPipes = append(s.theirs, theirs), append(s.theirPipes, theirs)
	s.ours, s.err = append(s.ours, ours), errors.Join(s.err, err)
}

func (s *streams) addInput() {
	r, w, err := os.Pipe()
	s.addPipe(r, w, err)
	s.input = w
}

func (s *streams) addCapture(count func(int), keep int, stream int64, live func([]byte)) *capture {
	r, w, err := os.Pipe()
	s.addPipe(w, r, err)
	c := newCapture(r)
	c.count, s.captures = count, append(s.captures, c)
	c.begin(keep, stream, live)
	return c
}

// flow starts to feed and drain the pipes of a program that has started.
func (s *streams) flow(r received, ended <-chan struct{}) {
	closeAll(s.theirPipes...)
	for _, c := range s.captures {
		go c.drain()
	}
	switch {
	case r.inbox != nil:
		go r.inbox.deliver(s.input, ended)
	case s.input != nil:
		go func() {
			_, _ = s.input.Write(r.body) // a program need not read all of its input
			closeAll(s.input)
		}()
	}
}

// end streams what is left of the output, and returns what is kept.
func (s *streams) end() (stdout, stderr Output) {
	if s.spool != nil {
		stdout = s.spool.end()
	}
	for _, c := range s.captures {
		switch kept := c.end(); c {
		case s.stdout:
			stdout = kept
		case s.stderr:
			stderr = kept
		}
	}
	return stdout, stderr
}

// mappedKB is the size of standard input if the program may have mapped it, which the kernel counts as the program's.
func (s *streams) mappedKB(jail Jail) int64 {
	if s.stdinBytes == 0 || !jail.MayBeMapped(s.stdin) {
		return 0
	}
	return s.stdinBytes >> 10
}

func (s *streams) close() {
	closeAll(s.theirPipes...)
	closeAll(s.ours...)
}

// spool is the file that a program has for its standard output.
type spool struct {
	jail Jail
	file *os.File
	// half is how much is kept of its start, and of its end. The first stream bytes go to send.
	half, stream int64
	follows      bool
	send         func([]byte)
	sent         int64
}

// look returns the file's size, and the memory that it takes. It frees what is neither streamed nor kept, so that a
// program with no limit on its output cannot fill the sandbox.
func (s *spool) look() (size, heldKB int64) {
	var info syscall.Stat_t
	if syscall.Fstat(int(s.file.Fd()), &info) != nil {
		return 0, 0
	}
	if s.follows {
		s.sendUpTo(info.Size)
	}
	if from, to := max(s.stream, s.half), info.Size-s.half; to-from > 1<<20 {
		s.jail.Hollow(s.file, from, to)
	}
	return info.Size, min(info.Blocks*512, info.Size) >> 10
}

func (s *spool) sendUpTo(size int64) {
	for end := min(size, s.stream); s.sent < end; {
		chunk := s.read(s.sent, min(s.sent+256<<10, end))
		if len(chunk) == 0 {
			return
		}
		s.send(chunk)
		s.sent += int64(len(chunk))
	}
}

func (s *spool) read(from, to int64) []byte {
	content := make([]byte, to-from)
	n, _ := s.file.ReadAt(content, from) // it is short only if the program has cut the file meanwhile
	return content[:n]
}

func (s *spool) end() Output {
	size, _ := s.look()
	s.sendUpTo(size)
	head := min(size, s.half)
	tail := max(head, size-s.half)
	return Output{Head: s.read(0, head), Tail: s.read(tail, size), Dropped: tail - head}
}
