package dashboard_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/internal/service/dashboard"
)

func get(t *testing.T, path, etag string) *httptest.ResponseRecorder {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil)
	request.Header.Set("If-None-Match", etag)
	response := httptest.NewRecorder()
	dashboard.Handler().ServeHTTP(response, request)
	return response
}

func TestOnlyTheEmbeddedFilesAreServedEachWithItsType(t *testing.T) {
	for path, want := range map[string]string{
		"/": "text/html", "/assets/app.js": "text/javascript", "/assets/base.css": "text/css", "/assets/icon.svg": "image/svg+xml",
		"/assets/": "application/problem+json", "/assets/../dashboard.go": "application/problem+json",
	} {
		if got := get(t, path, "").Header().Get("Content-Type"); !strings.HasPrefix(got, want) {
			t.Errorf("%s is %q, want %s", path, got, want)
		}
	}
}

func TestAnUnchangedFileIsNotSentAgain(t *testing.T) {
	etag := get(t, "/assets/app.js", "").Header().Get("ETag")
	if same, other := get(t, "/assets/app.js", etag).Code, get(t, "/assets/dom.js", etag).Code; same != http.StatusNotModified || other != http.StatusOK {
		t.Errorf("%d and %d", same, other)
	}
}
