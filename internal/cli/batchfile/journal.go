package batchfile

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"syscall"

	"github.com/buildgate/buildgate/internal/cli/atomicfile"
)

// Journal is a file of results. Each is appended as it comes, so that a run which is killed loses none that it had.
// Verdicts are kept from run to run. Refusals, the gate's faults and cancelled builds are tried again.
type Journal struct {
	file    *os.File
	size    int64 // of its whole lines
	entries map[int]*entry
	settled bool // the input matches, so the file may be changed
}

// entry is the latest record of one line.
type entry struct {
	offset, length int64
	digest         string
	outcome        outcome
	seen, claimed  bool // the input has this line; and it has this very submission there
}

// OpenJournal opens or creates the file, and locks it. It refuses a file that holds anything but results.
func OpenJournal(path string) (*Journal, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file, so a run could not resume from it", path)
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	j := &Journal{file: file, entries: map[int]*entry{}}
	err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		err = fmt.Errorf("another gate batch is writing %s", path)
	} else {
		err = j.scan() // a file system with no locks is no reason to stop
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return j, nil
}

func (j *Journal) scan() error {
	const opening = `{"line":`
	in := bufio.NewReader(j.file)
	for number := 1; ; number++ {
		text, err := in.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		var record Record
		switch {
		case err != nil && bytes.HasPrefix([]byte(opening), text[:min(len(text), len(opening))]):
			return nil // the end, or a record that a kill cut short
		case len(bytes.TrimSpace(text)) == 0:
		case err != nil, json.Unmarshal(text, &record) != nil, !record.isWhole():
			return fmt.Errorf("line %d of %s is not a result of gate batch, so the file is left as it is; name another --output",
				number, j.file.Name())
		default:
			j.entries[record.Line] = &entry{
				offset: j.size, length: int64(len(text)), digest: record.Digest, outcome: outcomeOf(record.BatchResult),
			}
		}
		j.size += int64(len(text))
	}
}

// claim returns the verdict of an earlier run on this line of the input.
func (j *Journal) claim(line int, digest string) (outcome, bool) {
	if j == nil || j.entries[line] == nil {
		return outcome{}, false
	}
	e := j.entries[line]
	e.seen, e.claimed = true, e.digest == digest
	return e.outcome, e.claimed && e.outcome.judged()
}

// settle is called once the whole input was read. It fails if the file has a verdict on another input, since going on
// would overwrite that verdict.
func (j *Journal) settle() error {
	if j == nil {
		return nil
	}
	for _, line := range slices.Sorted(maps.Keys(j.entries)) {
		switch e := j.entries[line]; {
		case e.outcome.judged() && !e.claimed:
			return fmt.Errorf("line %d, or a flag, has changed since its verdict in %s, so that file is left as it is; name another --output",
				line, j.file.Name())
		case !e.seen:
			delete(j.entries, line)
		}
	}
	j.settled = true
	return j.file.Truncate(j.size)
}

// Write appends a record.
func (j *Journal) Write(record Record) error {
	text, err := record.Marshal()
	if err != nil {
		return err
	}
	if _, err := j.file.WriteAt(text, j.size); err != nil {
		return err
	}
	j.entries[record.Line] = &entry{offset: j.size, length: int64(len(text))}
	j.size += int64(len(text))
	return nil
}

// Close leaves the file with one record for each line, in the input's order.
func (j *Journal) Close() error {
	if !j.settled {
		return j.file.Close()
	}
	var records []io.Reader
	var end int64
	tidy := true
	for _, line := range slices.Sorted(maps.Keys(j.entries)) {
		e := j.entries[line]
		records = append(records, io.NewSectionReader(j.file, e.offset, e.length))
		tidy, end = tidy && e.offset == end, e.offset+e.length
	}
	if tidy && end == j.size {
		return errors.Join(j.file.Sync(), j.file.Close())
	}
	return errors.Join(atomicfile.Replace(j.file.Name(), io.MultiReader(records...)), j.file.Close())
}
