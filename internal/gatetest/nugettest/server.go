// Package nugettest is a NuGet v3 source on loopback, for tests.
package nugettest

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Server offers the packages that were published to it.
type Server struct {
	*httptest.Server

	mu       sync.Mutex
	paged    bool
	packages map[string]map[string][]byte
	asked    []string
	before   func(http.ResponseWriter, *http.Request) bool
}

// Start returns a server that ends with the test. A paged one has only registrations, with a page for each version.
func Start(tb testing.TB, paged bool) *Server {
	s := &Server{paged: paged, packages: map[string]map[string][]byte{}}
	s.Server = httptest.NewServer(s)
	tb.Cleanup(s.Close)
	return s
}

// Index returns the URL of the service index.
func (s *Server) Index() string { return s.URL + "/v3/index.json" }

// Nupkg returns a package. dependencies is XML, and files holds names and contents in turn.
func Nupkg(id, version, dependencies string, files ...string) []byte {
	nuspec := fmt.Sprintf(`<?xml version="1.0" encoding="utf-8"?><package xmlns="http://schemas.microsoft.com/packaging/2013/05/nuspec.xsd">
<metadata><id>%s</id><version>%s</version><authors>tests</authors><description>d</description><dependencies>%s</dependencies></metadata></package>`,
		id, version, dependencies)
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for pair := range slices.Chunk(append([]string{id + ".nuspec", "\uFEFF" + nuspec}, files...), 2) {
		w, _ := archive.Create(pair[0]) // memory takes every write
		_, _ = w.Write([]byte(pair[1]))
	}
	_ = archive.Close()
	return content.Bytes()
}

// Needs returns the XML of one dependency.
func Needs(id, versions string) string {
	return fmt.Sprintf(`<dependency id="%s" version="%s" />`, id, versions)
}

// Publish offers a package that [Nupkg] makes.
func (s *Server) Publish(id, version, dependencies string, files ...string) {
	s.PublishBytes(id, version, Nupkg(id, version, dependencies, files...))
}

// PublishBytes offers any bytes as a package.
func (s *Server) PublishBytes(id, version string, nupkg []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if id = strings.ToLower(id); s.packages[id] == nil {
		s.packages[id] = map[string][]byte{}
	}
	s.packages[id][strings.ToLower(version)] = nupkg
}

// Before has a function see each request first. It reports whether it has answered. With nil, there is none.
func (s *Server) Before(answer func(http.ResponseWriter, *http.Request) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before = answer
}

// Asked counts the requests whose path has this text in it.
func (s *Server) Asked(text string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(slices.DeleteFunc(slices.Clone(s.asked), func(path string) bool { return !strings.Contains(path, text) }))
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.asked = append(s.asked, r.URL.Path)
	before, answer := s.before, s.answer(strings.Split(r.URL.Path+"///", "/")[1:])
	s.mu.Unlock()
	if before != nil && before(w, r) {
		return
	}
	if content, isFile := answer.([]byte); isFile && content != nil {
		_, _ = w.Write(content) // the client may have left
	} else if answer != nil && !isFile {
		_ = json.NewEncoder(w).Encode(answer)
	} else {
		http.NotFound(w, r)
	}
}

type object = map[string]any

func (s *Server) answer(parts []string) any {
	kind, id, version := parts[0], parts[1], parts[2]
	versions := slices.Sorted(maps.Keys(s.packages[id]))
	switch {
	case kind == "v3" && s.paged:
		return object{"version": "3.0.0", "resources": []object{{"@id": s.URL + "/registration/", "@type": "RegistrationsBaseUrl/3.6.0"}}}
	case kind == "v3":
		return object{"version": "3.0.0", "resources": []object{{"@id": s.URL + "/content/", "@type": "PackageBaseAddress/3.0.0"}}}
	case len(versions) == 0:
		return nil
	case kind == "content" && version == "index.json":
		return object{"versions": versions}
	case kind == "content" && parts[3] == id+"."+version+".nupkg":
		return s.packages[id][version]
	case kind == "page":
		return s.page(id, version, true)
	case kind == "registration":
		var pages []object
		for i, version := range versions {
			pages = append(pages, s.page(id, version, i == 0))
		}
		return object{"count": len(pages), "items": pages}
	}
	return nil
}

func (s *Server) page(id, version string, withItems bool) object {
	page := object{"@id": fmt.Sprintf("%s/page/%s/%s", s.URL, id, version), "count": 1, "lower": version, "upper": version}
	if withItems {
		page["items"] = []object{{
			"packageContent": fmt.Sprintf("%s/content/%s/%s/%[2]s.%[3]s.nupkg", s.URL, id, version),
			"catalogEntry":   object{"id": id, "version": version + "+build.1"},
		}}
	}
	return page
}
