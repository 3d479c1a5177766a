package httpapi

import (
	"math"
	"net/http"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/api/openapi"
	"github.com/buildgate/buildgate/internal/report"
)

// maxFeedbackAuthors bounds an answer that repeats, for each author, what concerns them all.
const maxFeedbackAuthors = 100

func (s *server) feedback(c *call) error {
	maxChars, err := c.number("max_chars", 1, math.MaxInt32, 0)
	if err != nil {
		return err
	}
	if _, err := s.readBuild(c, c.Param("id")); err != nil {
		return err
	}
	record, err := s.readJob(c, c.Param("id"))
	if err != nil {
		return err
	}
	build, asked := record.Build, c.query.Get("author")
	authors := record.Job.Authors()
	sources, rendered := s.lazySources(c, record.Job), 0
	render := func(author string) (string, error) {
		text := report.Feedback(build, sources.source, report.FeedbackOptions{Author: author, Authors: authors, MaxChars: maxChars})
		if sources.err != nil {
			return "", sources.err
		}
		rendered += len(text)
		return text, c.hold(forAnswer, recordCopies*rendered)
	}
	c.Response().Header().Add("Vary", "Accept")
	// Some clients list JSON before text in every request, and they have always had text.
	accepted := strings.ToLower(c.Request().Header.Get("Accept"))
	if !strings.Contains(accepted, openapi.JSON) || strings.Contains(accepted, openapi.Text) {
		text, err := render(asked)
		if err != nil {
			return err
		}
		c.memory.Drop(forSources) // the caller may be slow to read
		return c.String(http.StatusOK, text)
	}
	wanted := authors
	if asked != "" {
		wanted = []string{asked}
	}
	if len(wanted) > maxFeedbackAuthors {
		return api.Refuse(api.ReasonTooLarge, "author", "the build has more than %d authors; ask for one at a time", maxFeedbackAuthors).
			WithLimit(maxFeedbackAuthors)
	}
	all := api.Feedback{Status: build.Status, Authors: map[string]string{}, Concerned: []string{}}
	if all.Text, err = render(""); err != nil {
		return err
	}
	for _, author := range wanted {
		if all.Authors[author], err = render(author); err != nil {
			return err
		}
		if report.Concerns(build, sources.source, author) {
			all.Concerned = append(all.Concerned, author)
		}
	}
	c.memory.Drop(forSources)
	return c.json(http.StatusOK, all)
}
