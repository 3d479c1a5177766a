package store

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/buildgate/buildgate/internal/buildgate"
)

const (
	// unaskedBytes of contents are sent with their build, as that is cheaper than asking which of them Redis has.
	unaskedBytes = 16 << 10
	// sourceOverhead is what a source is charged besides its content. lua/lib/sources.lua has the same.
	sourceOverhead = 256
	sendAttempts   = 3
)

// BaseGoneError says that a round needs files of a base that has expired, or was deleted, since it was read.
type BaseGoneError struct{ digests []string }

func (e *BaseGoneError) Error() string { return "the base's files are gone" }

// affects reports whether the job is such a round.
func (e *BaseGoneError) affects(job *buildgate.Job) bool {
	return slices.ContainsFunc(job.Blobs(), func(f *buildgate.File) bool {
		_, gone := slices.BinarySearch(e.digests, f.Digest)
		return gone
	})
}

// adding is a call of a script that stores builds.
type adding struct {
	tenant string
	rules  Rules
	blobs  []*buildgate.File
	// call runs the script, with the arguments that `take_sources` reads.
	call func(sources []any) (reply, error)
}

// add makes the call with those contents that Redis lacks. A file with no content is a base's, which Redis should have.
func (s *Store) add(ctx context.Context, a adding) (reply, error) {
	given := distinctFiles(slices.DeleteFunc(a.blobs, func(f *buildgate.File) bool { return f.Content == nil }))
	for range sendAttempts {
		r, err := s.addOnce(ctx, a, given)
		if err != nil || r.at(0).text() != "missing" {
			return r, err
		}
		missing := map[string]bool{}
		for _, digest := range r.at(2).list() {
			missing[digest.text()] = true
		}
		for _, file := range given { // it was dropped between the question and the call
			delete(missing, file.Digest)
		}
		if len(missing) > 0 {
			return reply{}, &BaseGoneError{slices.Sorted(maps.Keys(missing))}
		}
	}
	return reply{}, errUploadGone
}

func (s *Store) addOnce(ctx context.Context, a adding, files []*buildgate.File) (_ reply, err error) {
	if TotalSize(files) > unaskedBytes {
		if files, err = s.lacking(ctx, a.tenant, files); err != nil {
			return reply{}, err
		}
	}
	if TotalSize(files) > PieceBytes {
		stage := Ref{a.tenant, buildgate.NewID("stage")}
		defer func() { _, _ = s.run(context.WithoutCancel(ctx), "delete", stage.String()) }() // else it expires
		if err := s.stage(ctx, stage, a.rules, files); err != nil {
			return reply{}, err
		}
		files = nil
	}
	sources := []any{len(files)}
	for _, file := range files {
		sources = append(sources, file.Digest, file.Content)
	}
	return a.call(sources)
}

// lacking returns those of the files whose content Redis does not have.
func (s *Store) lacking(ctx context.Context, tenant string, files []*buildgate.File) ([]*buildgate.File, error) {
	digests := make([]string, len(files))
	for i, file := range files {
		digests[i] = file.Digest
	}
	pipeline := s.client.Pipeline()
	counts := pipeline.HMGet(ctx, "gate:v2:references:"+tenant, digests...)
	if err := exec(ctx, pipeline); err != nil {
		return nil, err
	}
	var lacking []*buildgate.File
	for i, count := range counts.Val() {
		if count == nil {
			lacking = append(lacking, files[i])
		}
	}
	return lacking, nil
}

// stage stores contents a piece at a time, under a record that holds them until it is deleted.
func (s *Store) stage(ctx context.Context, ref Ref, rules Rules, files []*buildgate.File) error {
	toCome, number := TotalSize(files)+len(files)*sourceOverhead, 0
	for piece := range pieces(files) {
		number++
		args := []any{ref.String(), rules.encode(), uploadPatience.Milliseconds(), number, toCome}
		for _, part := range piece {
			args = append(args, part.file.Digest, part.file.Size, part.from, part.file.Content[part.from:part.to])
			if part.to == part.file.Size {
				toCome -= part.file.Size + sourceOverhead
			}
		}
		r, err := s.run(ctx, "source_stage", args...)
		if err := stagingError(rules, r, err); err != nil {
			return err
		}
	}
	return nil
}

var errUploadGone = &UnavailableError{Err: errors.New("the upload stalled for too long, or Redis lost part of it")}

// stagingError returns the error of a script that stores something for later.
func stagingError(rules Rules, r reply, err error) error {
	if down, ok := errors.AsType[*UnavailableError](err); ok {
		down.MayHaveWritten = false // whatever was written, it starts nothing
	}
	switch {
	case err != nil:
		return err
	case r.at(0).text() == "gone":
		return errUploadGone
	}
	return rules.refusal(r.at(0).text())
}
