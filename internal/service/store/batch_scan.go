package store

import (
	"context"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate/grade"
)

// ResultsPage is how many of a batch's results are in memory at a time.
const ResultsPage = 50

// EachMark passes each of a batch's lines to visit, with its value of one label. It reads a few hundred lines
// in each call to Redis, and no verdict's text.
func (s *Store) EachMark(ctx context.Context, ref Ref, label string, visit func(grade.Mark)) error {
	for offset := 0; ; {
		r, err := s.run(ctx, "batch_marks", ref.String(), offset, label)
		if err != nil {
			return err
		}
		if r.absent() {
			return ErrNotFound
		}
		marks := r.list()
		if len(marks) == 0 {
			return nil
		}
		for _, mark := range marks {
			visit(grade.Mark{
				Label: mark.at(1).text(), Status: api.Status(mark.at(0).text()), LackedPackages: mark.at(2).int() == 1,
				Refusal: api.Refusal{Reason: api.Reason(mark.at(3).text()), Target: mark.at(4).text(), Detail: mark.at(5).text()},
			})
		}
		offset += len(marks)
	}
}

// Matches picks the lines of a batch that have one status. Offset and Limit count only those lines.
type Matches struct {
	Status        api.Status
	Offset, Limit int
}

// EachMatch passes the picked lines to visit, in order, a page at a time.
func (s *Store) EachMatch(ctx context.Context, ref Ref, want Matches, visit func([]api.BatchResult) error) error {
	for position := 0; want.Limit > 0; {
		r, err := s.run(ctx, "batch_matches", ref.String(), position, string(want.Status), want.Offset, min(want.Limit, ResultsPage))
		if err != nil {
			return err
		}
		if r.absent() {
			return ErrNotFound
		}
		seen, skipped := r.at(0).int(), r.at(1).int()
		if seen == 0 {
			return nil
		}
		results, err := r.at(2).results()
		if err != nil {
			return err
		}
		if err := visit(results); err != nil {
			return err
		}
		position += seen
		want.Offset -= skipped
		want.Limit -= len(results)
	}
	return nil
}
