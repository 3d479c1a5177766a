package httpapi

import (
	"bytes"
	"net/http"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/api/openapi"
	"github.com/buildgate/buildgate/internal/report"
	"github.com/buildgate/buildgate/internal/service/store"
)

func (s *server) getBuild(c *call) error {
	build, err := s.readBuild(c, c.Param("id"))
	if err != nil {
		return err
	}
	return c.afterWait(build.Status.Ended(), "/v1/builds/"+build.ID, build)
}

// afterWait answers 202 if the call asked to wait for something that still has not ended.
func (c *call) afterWait(ended bool, location string, value any) error {
	if ended || !c.query.Has("wait") {
		return c.json(http.StatusOK, value)
	}
	c.Response().Header().Set("Location", location)
	return c.json(http.StatusAccepted, value)
}

func (s *server) cancelBuild(c *call) error {
	if err := s.dispatcher.Cancel(c.ctx, c.ref()); err != nil {
		return err
	}
	return s.getBuild(c)
}

func (s *server) listBuilds(c *call) error {
	page, err := c.page("b")
	if err != nil {
		return err
	}
	filter := store.Filter{Status: api.Status(c.query.Get("status")), Batch: c.query.Get("batch"), Base: c.query.Get("base"), Labels: c.query["label"]}
	if status := filter.Status; status != "" && status != api.StatusQueued && status != api.StatusRunning && !status.Ended() {
		return api.Refuse(api.ReasonInvalidRequest, "status", "status must be queued, running, passed, failed, error or cancelled")
	}
	const maxLabels = 64
	for i, label := range filter.Labels {
		if !strings.Contains(label, ":") || i >= maxLabels {
			return api.Refuse(api.ReasonInvalidRequest, "label", "label must be name:value, and be given at most %d times", maxLabels)
		}
	}
	return s.streamBuilds(c, filter, page)
}

// streamBuilds writes an [api.BuildList] a few builds at a time, since a page of them can be hundreds of megabytes.
func (s *server) streamBuilds(c *call, filter store.Filter, page store.Page) error {
	c.Response().Header().Set("Content-Type", openapi.JSON)
	text, separator := bytes.NewBufferString(`{"builds":[`), ""
	next, err := s.store.List(c.ctx, c.grant.Tenant, filter, page, func(records []store.Record) error {
		for _, record := range records {
			text.WriteString(separator)
			text.Write(compactJSON(record.Build))
			separator = ","
		}
		_, err := text.WriteTo(c.Response())
		return err
	})
	if err != nil {
		return err
	}
	text.WriteString("]")
	if next != "" {
		text.WriteString(`,"next":` + string(compactJSON(next)))
	}
	text.WriteString("}\n")
	_, err = text.WriteTo(c.Response())
	return err
}

func (s *server) sarif(c *call) error {
	build, err := s.readBuild(c, c.Param("id"))
	if err != nil {
		return err
	}
	located := report.Located{Build: build}
	if record, err := s.store.Read(c.ctx, c.own(build.ID), store.WithJob); err == nil { // the verdict matters more than its places
		located.Entry = record.Job.Entry
		for _, f := range record.Job.Files {
			located.Files = append(located.Files, f.Path)
		}
	}
	log, err := report.SARIF(located)
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, openapi.SARIF, log)
}

func (s *server) junit(c *call) error {
	build, err := s.readBuild(c, c.Param("id"))
	if err != nil {
		return err
	}
	text, err := report.JUnit(build)
	if err != nil {
		return err
	}
	return c.Blob(http.StatusOK, openapi.JUnit, text)
}
