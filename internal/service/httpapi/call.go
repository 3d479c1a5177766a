package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"math"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/api/openapi"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/service/budget"
	"github.com/buildgate/buildgate/internal/service/store"
)

const (
	maxWait     = 300 * time.Second
	defaultPage = 50
	maxPage     = 200 // a verdict can be hundreds of kilobytes
)

// call is a request that has passed the guard.
type call struct {
	echo.Context
	ctx    context.Context
	grant  buildgate.Grant
	query  url.Values
	wait   time.Duration
	memory *budget.Share
	// moreCopies is how many more times than a submission's its body is in memory.
	moreCopies int
	// foreign is set on a submission that came in another service's protocol.
	foreign *buildgate.Foreign
	// retention, if not zero, is the longest that its build is kept.
	retention time.Duration
	// releaseAfter, if not zero, is how long its build is sure to be kept.
	releaseAfter time.Duration
}

// ref names the build or batch in the path. It is always the caller's tenant's, so no handler can reach another's.
func (c *call) ref() store.Ref { return c.own(c.Param("id")) }

func (c *call) own(id string) store.Ref { return store.Ref{Tenant: c.grant.Tenant, ID: id} }

// readQuery refuses a parameter that the route does not know: a misspelt filter would otherwise match everything.
func (c *call) readQuery(parameters []openapi.Parameter) error {
	var err error
	c.query, err = url.ParseQuery(c.Request().URL.RawQuery)
	if err != nil {
		return api.Refuse(api.ReasonInvalidRequest, "", "the query is not URL-encoded: %v", err)
	}
	var known []string
	for _, parameter := range parameters {
		if !parameter.Header {
			known = append(known, parameter.Name)
		}
	}
	for name := range c.query {
		if !slices.Contains(known, name) {
			return api.Refuse(api.ReasonInvalidRequest, clip(name), "unknown query parameter %q; this route takes %q", clip(name), known)
		}
	}
	if c.query.Has("wait") {
		seconds, err := strconv.ParseFloat(c.query.Get("wait"), 64)
		if err != nil || math.IsNaN(seconds) || seconds < 0 || seconds > maxWait.Seconds() {
			return api.Refuse(api.ReasonInvalidRequest, "wait", "wait must be a number of seconds from 0 to %.0f", maxWait.Seconds())
		}
		c.wait = time.Duration(seconds * float64(time.Second))
	}
	return nil
}

// number returns a query parameter from least to most, and otherwise if it is absent.
func (c *call) number(name string, least, most, otherwise int) (int, error) {
	if c.query.Get(name) == "" {
		return otherwise, nil
	}
	n, err := strconv.Atoi(c.query.Get(name))
	if err != nil || n < least || n > most {
		return 0, api.Refuse(api.ReasonInvalidRequest, name, "%s must be a whole number from %d to %d", name, least, most)
	}
	return n, nil
}

func (c *call) page(prefix string) (store.Page, error) {
	cursor := c.query.Get("cursor")
	if cursor != "" && !isID(cursor, prefix) {
		return store.Page{}, api.Refuse(api.ReasonInvalidRequest, "cursor", "cursor must be the `next` of the page before")
	}
	limit, err := c.number("limit", 1, maxPage, defaultPage)
	return store.Page{Cursor: cursor, Limit: limit}, err
}

func isID(text, prefix string) bool {
	const ulidLength = 26
	return len(text) == len(prefix)+1+ulidLength && text[:len(prefix)+1] == prefix+"_"
}

func (c *call) json(status int, value any) error { return writeJSON(c, status, openapi.JSON, value) }

func writeJSON(c echo.Context, status int, mediaType string, value any) error {
	var body bytes.Buffer
	if err := newEncoder(&body).Encode(value); err != nil {
		return err
	}
	c.Response().Header().Set("Content-Length", strconv.Itoa(body.Len()))
	return c.Blob(status, mediaType, body.Bytes())
}

// newEncoder leaves < and > readable, as source code and its messages are full of them. No answer can be taken for HTML.
func newEncoder(to *bytes.Buffer) *json.Encoder {
	encoder := json.NewEncoder(to)
	encoder.SetEscapeHTML(false)
	return encoder
}
