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
	record, err := s.readSources(c, c.Param("id"))
	if err != nil {
		return err
	}
	build, asked := record.Build, c.query.Get("author")
	authors := record.Job.Authors()
	render := func(author string) string {
		return report.Feedback(build, record.Job.ShownSource, report.FeedbackOptions{Author: author, Authors: authors, MaxChars: maxChars})
	}
	c.Response().Header().Add("Vary", "Accept")
	// Some clients list JSON before text in every request, and they have always had text.
	accepted := strings.ToLower(c.Request().Header.Get("Accept"))
	if !strings.Contains(accepted, openapi.JSON) || strings.Contains(accepted, openapi.Text) {
		return c.String(http.StatusOK, render(asked))
	}
	wanted := authors
	if asked != "" {
		wanted = []string{asked}
	}
	if len(wanted) > maxFeedbackAuthors {
		return api.Refuse(api.ReasonTooLarge, "author", "the build has more than %d authors; ask for one at a time", maxFeedbackAuthors).
			WithLimit(maxFeedbackAuthors)
	}
	all := api.Feedback{Status: build.Status, Text: render(""), Authors: map[string]string{}}
	for _, author := range wanted {
		all.Authors[author] = render(author)
	}
	return c.json(http.StatusOK, all)
}
