package store

import (
	"context"

	"github.com/buildgate/buildgate/api"
)

// Page asks for the newest Limit items that are older than Cursor, if that is set.
type Page struct {
	Cursor string
	Limit  int
}

// Filter picks the builds that match all of its fields that are set.
type Filter struct {
	Status api.Status
	Batch  string
	Base   string
	// Labels are each "name:value".
	Labels []string
}

// termsOf names the indexes that list a build, but for that of its status.
func termsOf(build api.Build) []string {
	filter := Filter{Batch: build.Batch, Base: build.Base}
	for name, value := range build.Labels {
		filter.Labels = append(filter.Labels, name+":"+value)
	}
	return append(filter.terms(), "all")
}

func (f Filter) terms() []string {
	var terms []string
	if f.Status != "" {
		terms = append(terms, "status:"+string(f.Status))
	}
	if f.Batch != "" {
		terms = append(terms, "batch:"+digest(f.Batch))
	}
	if f.Base != "" {
		terms = append(terms, "base:"+digest(f.Base))
	}
	for _, label := range f.Labels {
		terms = append(terms, "label:"+digest(label))
	}
	return terms
}

// List passes a page of a tenant's builds to visit, a few at a time, and returns the cursor of the next page. A batch's
// line is listed from the time when its turn comes.
func (s *Store) List(ctx context.Context, tenant string, filter Filter, page Page, visit func([]Record) error) (next string, err error) {
	terms := filter.terms()
	if len(terms) == 0 {
		terms = []string{"all"}
	}
	for {
		args := []any{tenant, page.Cursor, page.Limit}
		for _, term := range terms {
			args = append(args, term)
		}
		r, err := s.run(ctx, "list", args...)
		if err != nil {
			return "", err
		}
		records, err := r.at(1).records()
		if err == nil {
			err = visit(records)
		}
		page = Page{Cursor: r.at(0).text(), Limit: page.Limit - len(records)}
		if heavy := r.at(2).int() == 1; err != nil || !heavy {
			return page.Cursor, err
		}
	}
}
