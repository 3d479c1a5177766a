package sandbox

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// fakeEngine answers as engines do that cannot be installed here. It has the base image once that is pulled.
type fakeEngine struct {
	id, layer, buildSays string
	pulledAs             string
	labels               map[string]string
}

func (f *fakeEngine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case strings.HasSuffix(r.URL.Path, "/images/create"):
		login, _ := base64.URLEncoding.DecodeString(r.Header.Get("X-Registry-Auth"))
		f.pulledAs = string(login)
		_, _ = io.WriteString(w, `{"status": "Pulling"} {"status": "Downloading", "progressDetail": {"current": 1, "total": 2}}`)
	case strings.Contains(r.URL.Path, "/images/") && f.pulledAs == "":
		http.NotFound(w, r)
	case strings.Contains(r.URL.Path, "/images/"):
		_, _ = fmt.Fprintf(w, `{"Id": %q, "RootFS": {"Layers": [%q]}}`, f.id, f.layer)
	case strings.HasSuffix(r.URL.Path, "/build"):
		_ = json.Unmarshal([]byte(r.URL.Query().Get("labels")), &f.labels)
		_, _ = io.WriteString(w, f.buildSays)
	default:
		_, _ = io.WriteString(w, "{}")
	}
}

func (f *fakeEngine) build(t *testing.T) (progress string, err error) {
	server := httptest.NewServer(f)
	defer server.Close()
	t.Setenv("DOCKER_HOST", "tcp://"+server.Listener.Addr().String())
	engine := must(Connect(t.Context()))
	defer func() { _ = engine.Close() }()
	var printed strings.Builder
	recipe := Recipe{Name: "made", Dockerfile: "Dockerfile", From: Context{Digest: "sources"}, Bases: map[string]string{"BASE": "registry.test/base:1"}}
	err = engine.BuildImage(t.Context(), recipe, &printed)
	return printed.String(), err
}

func TestAFailedBuildIsAnErrorInEveryEnginesWords(t *testing.T) {
	for _, said := range []string{`{"errorDetail": {"message": "step failed"}}`, `{"error": "step failed"}`} {
		progress, err := (&fakeEngine{buildSays: `{"stream": "Step 1\n"}` + said}).build(t)
		if err == nil || err.Error() != "step failed" || progress != "Pulling\nStep 1\n" {
			t.Errorf("%s: got %v after %q", said, err, progress)
		}
	}
}

func TestABaseImageIsPulledWithTheUsersLoginForItsRegistry(t *testing.T) {
	dir, encode := t.TempDir(), base64.StdEncoding.EncodeToString
	logins := fmt.Sprintf(`{"auths": {"registry.test": {"auth": %q}, "other.test": {"auth": %q}}}`, encode([]byte("me:right")), encode([]byte("me:wrong")))
	must(0, os.WriteFile(filepath.Join(dir, "config.json"), []byte(logins), 0o600))
	t.Setenv("DOCKER_CONFIG", dir)
	engine := &fakeEngine{}
	if _, err := engine.build(t); err != nil || !strings.Contains(engine.pulledAs, `"password":"right"`) {
		t.Errorf("pulled as %s, %v", engine.pulledAs, err)
	}
}

func TestWhatAnImageHoldsDependsOnItsBasesFilesAndNotOnTheirIDs(t *testing.T) {
	contents := func(id, layer string) string {
		engine := &fakeEngine{id: id, layer: layer}
		must(engine.build(t))
		return engine.labels[contentsLabel]
	}
	if classic := contents("config", "files"); classic != contents("manifest", "files") || classic == contents("config", "other files") {
		t.Errorf("got %q", classic)
	}
}
