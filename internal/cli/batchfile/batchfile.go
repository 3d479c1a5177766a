// Package batchfile runs a file of submissions through a gate, and keeps the results in a file from which a later run
// resumes. It does not know whether the gate is a service.
package batchfile

import (
	"bufio"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/decode"
	"github.com/buildgate/buildgate/internal/buildgate/grade"
	"github.com/buildgate/buildgate/internal/report"
)

// Gate builds JSON Lines, and emits the results in order.
type Gate interface {
	RunBatch(ctx context.Context, lines *io.SectionReader, progress func(done int), emit func(api.BatchResult) error) error
}

// Record is one line of results.
type Record struct {
	api.BatchResult
	// Digest is the SHA-256 of the line's submission. By it, a later run knows that the result is that line's.
	Digest string `json:"digest"`
}

// isWhole reports whether the record names its line, and has either a build or a refusal.
func (r Record) isWhole() bool {
	return r.Line >= 1 && r.Digest != "" && (r.Build == nil) != (r.Refusal == nil)
}

// Batch is an input that has been read whole, so that one which is cut off or of the wrong kind starts nothing.
type Batch struct {
	// Summary starts with the verdicts of earlier runs.
	Summary Summary

	// todo has the lines to build, and blank ones in place of the others, so that line numbers stay those of the input.
	todo    *os.File
	size    int64
	digests map[int]string // of the lines with no result yet
	toBuild int
	refused []api.BatchResult // the lines that were refused as they were read
}

// Translator makes a submission, on one line, of a line in another format.
type Translator func(line []byte) ([]byte, *api.Refusal)

// Read reads the input, less the lines that have a verdict in earlier. That and translate may be nil. The caller must close
// the batch.
func Read(input io.Reader, translate Translator, policy buildgate.Policy, earlier *Journal, plan grade.Plan) (*Batch, error) {
	input, err := Unpacked(input)
	if err != nil {
		return nil, err
	}
	todo, err := os.CreateTemp("", "gate-batch-")
	if err != nil {
		return nil, err
	}
	b := &Batch{Summary: newSummary(plan), todo: todo, digests: map[int]string{}}
	// The open file is unlinked at once, so that nothing is left behind even if this process is killed.
	err = os.Remove(todo.Name())
	if err == nil {
		err = b.read(decode.NewLines(input, policy), translate, earlier)
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	return b, nil
}

func (b *Batch) read(lines *decode.Lines, translate Translator, earlier *Journal) error {
	out, written := bufio.NewWriter(b.todo), 1
	for {
		line, body, refusal, err := lines.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		b.Summary.Total++
		if translate != nil && refusal == nil {
			body, refusal = translate(body)
		}
		sum := sha256.Sum256(body)
		digest := hex.EncodeToString(sum[:])
		if verdict, ok := earlier.claim(line, digest); ok {
			b.Summary.add(verdict)
			b.Summary.Resumed++
			continue
		}
		b.digests[line] = digest
		if refusal != nil {
			b.refused = append(b.refused, api.BatchResult{Line: line, Refusal: refusal})
			continue
		}
		for ; written < line; written++ {
			_ = out.WriteByte('\n') // Flush reports it
		}
		_, _ = out.Write(body)
		b.toBuild++
	}
	if b.Summary.Total == 0 {
		return api.Refuse(api.ReasonInvalidRequest, "", "the batch has no submissions")
	}
	err := cmp.Or(earlier.settle(), out.Flush())
	if err == nil {
		b.size, err = b.todo.Seek(0, io.SeekCurrent)
	}
	return err
}

// Run builds what is left, and passes each result to write, in order. It passes the number of lines that this run has
// finished to progress, from any goroutine. A line that was stopped by the end of ctx has no result.
func (b *Batch) Run(ctx context.Context, gate Gate, progress func(done int), write func(Record) error) error {
	keep := func(result api.BatchResult) error {
		if err := write(Record{result, b.digests[result.Line]}); err != nil {
			return err
		}
		delete(b.digests, result.Line)
		b.Summary.add(outcomeOf(result))
		return nil
	}
	keepRefused := func(before int) (err error) {
		for ; err == nil && len(b.refused) > 0 && b.refused[0].Line < before; b.refused = b.refused[1:] {
			err = keep(b.refused[0])
		}
		return err
	}
	if b.toBuild > 0 {
		err := gate.RunBatch(ctx, io.NewSectionReader(b.todo, 0, b.size), progress, func(result api.BatchResult) error {
			if err := keepRefused(result.Line); err != nil {
				return err
			}
			return keep(result)
		})
		if err != nil {
			return err
		}
	}
	if err := keepRefused(math.MaxInt); err != nil {
		return err
	}
	if len(b.digests) > 0 {
		return fmt.Errorf("the gate gave no result for %d of the lines", len(b.digests))
	}
	return nil
}

// Close frees the copy of the input.
func (b *Batch) Close() error { return b.todo.Close() }

// Marshal returns the record as one line of JSON.
func (r Record) Marshal() ([]byte, error) { return report.JSONLine(r) }
