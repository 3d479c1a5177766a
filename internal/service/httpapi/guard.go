package httpapi

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// guard lets a request reach its handler only from this site or no browser, with a token that has the route's scope,
// and with a query that the route knows.
func (s *server) guard(r route) echo.HandlerFunc {
	return func(ec echo.Context) error {
		c := &call{Context: ec, ctx: ec.Request().Context()}
		c.Response().Header().Set("Cache-Control", "no-store")
		if r.Scope == "" {
			return r.handle(c)
		}
		if crossSite(c.Request()) {
			return api.Refuse(api.ReasonDenied, "", "a page of another site may not call the gate")
		}
		if refusal := s.authorize(c, bearer(c.Request()), buildgate.Scope(r.Scope)); refusal != nil {
			return refusal
		}
		if err := cmp.Or(c.readQuery(r.Parameters), checkEncoding(c.Request())); err != nil {
			return err
		}
		return s.bounded(c, r.handle)
	}
}

// authorize gives the call its token's grant, if that has the scope.
func (s *server) authorize(c *call, token string, scope buildgate.Scope) (refusal *api.Refusal) {
	c.grant, refusal = s.Keyring.Grant(token, time.Now())
	if refusal == nil && !slices.Contains(c.grant.Scopes, scope) {
		refusal = api.Refuse(api.ReasonInsufficientScope, "", "the token lacks the scope %q", scope)
	}
	if refusal != nil {
		s.logRefused(c, token, refusal)
	}
	return refusal
}

// crossSite reports whether a page of another site made the request. [http.CrossOriginProtection] would let reads pass.
func crossSite(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return site != "same-origin" && site != "none"
	}
	origin := r.Header.Get("Origin")
	u, err := url.Parse(origin)
	return origin != "" && (err != nil || u.Host != r.Host)
}

func bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

func checkEncoding(r *http.Request) error {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && encoding != "identity" {
		return api.Refuse(api.ReasonInvalidRequest, "Content-Encoding", "send the body as it is, with no Content-Encoding")
	}
	return nil
}
