package upstream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/buildgate/buildgate/internal/toolchain"
)

// Bounds on what a source may say of one package.
const (
	maxDocumentBytes = 32 << 20
	maxPages         = 200
)

// source is a client of NuGet's v3 protocol.
type source struct {
	url    string
	client *http.Client
	index  *recent[resources]
	offers *recent[offers]
}

// resources are the base URLs that the service index names. One is enough.
type resources struct{ content, registrations string }

// offers holds the URL of each of a package's versions.
type offers map[version]string

func newSource(settings toolchain.Upstream) *source {
	home, _ := url.Parse(settings.URL) // the settings have been checked
	return &source{
		url: settings.URL, client: &http.Client{Transport: signIn{home, settings.Credentials}},
		index: newRecent[resources](), offers: newRecent[offers](),
	}
}

// signIn gives the credentials to the source's own scheme, host and port, and to no other that it links or redirects to.
type signIn struct {
	home        *url.URL
	credentials string
}

func (s signIn) RoundTrip(request *http.Request) (*http.Response, error) {
	if s.home.Scheme == "https" && request.URL.Scheme != "https" {
		return nil, trouble("it leads from https to plain http")
	}
	request = request.Clone(request.Context())
	request.Header.Del("Referer") // a source's URL can hold a key
	if user, password, given := strings.Cut(s.credentials, ":"); given && origin(request.URL) == origin(s.home) {
		request.SetBasicAuth(user, password)
	}
	return http.DefaultTransport.RoundTrip(request)
}

func origin(u *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
}

// trouble is what is wrong with the source, in words that any tenant may read.
type trouble string

func (t trouble) Error() string { return string(t) }

const errNotFound = trouble("it answered 404 Not Found")

func (s *source) open(ctx context.Context, address string) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, trouble("it gave a link that is no URL")
	}
	response, err := s.client.Do(request)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%w: %w", trouble("it cannot be reached"), withURL.Err)
	}
	status := response.StatusCode
	if status == http.StatusOK {
		return response.Body, nil
	}
	_ = response.Body.Close() // it was not read
	said := fmt.Sprintf("it answered %d %s", status, http.StatusText(status))
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		said += "; see GATE_UPSTREAM_CREDENTIALS"
	}
	return nil, trouble(said)
}

func (s *source) read(ctx context.Context, address string, into any) error {
	body, err := s.open(ctx, address)
	if err != nil {
		return err
	}
	defer func() { _ = body.Close() }()
	if err := json.NewDecoder(decoded(io.LimitReader(body, maxDocumentBytes))).Decode(into); err != nil {
		return fmt.Errorf("%w: %w", errNotProtocol, err)
	}
	return nil
}

const errNotProtocol = trouble("its answer is cut short, too long, or not that of a NuGet v3 source")

// decoded drops a byte order mark.
func decoded(r io.Reader) io.Reader { return unicode.UTF8BOM.NewDecoder().Reader(r) }

func (s *source) resources(ctx context.Context) (resources, error) {
	if known, found := s.index.get(""); found {
		return known, nil
	}
	var index struct {
		Resources []struct {
			URL  string `json:"@id"`
			Type any    `json:"@type"` // one name, or a list
		}
	}
	if err := s.read(ctx, s.url, &index); err != nil {
		return resources{}, err
	}
	var found resources
	for _, r := range index.Resources {
		switch kind, base := fmt.Sprint(r.Type), strings.TrimSuffix(r.URL, "/")+"/"; {
		case strings.Contains(kind, "PackageBaseAddress/3"):
			found.content = base
		// Only that version lists every package.
		case strings.Contains(kind, "RegistrationsBaseUrl/3.6.0"), strings.Contains(kind, "RegistrationsBaseUrl") && found.registrations == "":
			found.registrations = base
		}
	}
	if found == (resources{}) {
		return found, trouble("its index names no place for packages; GATE_UPSTREAM_URL must be a NuGet v3 index.json")
	}
	s.index.put("", found, 0)
	return found, nil
}

// versions returns what the source has of a package, whose id is in lower case.
func (s *source) versions(ctx context.Context, id string) (offers, error) {
	if known, found := s.offers.get(id); found {
		return known, nil
	}
	bases, err := s.resources(ctx)
	if err != nil {
		return nil, err
	}
	found := offers{}
	if bases.content != "" {
		err = s.listContent(ctx, bases.content, id, found)
	} else {
		err = s.listRegistrations(ctx, bases.registrations, id, found)
	}
	if err != nil {
		return nil, err
	}
	const bytesOfOffer = 256
	s.offers.put(id, found, len(found)*bytesOfOffer)
	return found, nil
}

func (s *source) listContent(ctx context.Context, base, id string, found offers) error {
	var list struct{ Versions []string }
	switch err := s.read(ctx, base+id+"/index.json", &list); {
	case errors.Is(err, errNotFound):
		return nil
	case err != nil:
		return err
	case list.Versions == nil:
		return errNotProtocol
	}
	for _, text := range list.Versions {
		if v, ok := parseVersion(text); ok {
			found[v] = fmt.Sprintf("%s%s/%s/%[2]s.%[3]s.nupkg", base, id, v)
		}
	}
	return nil
}

// page is one of a package's registration pages. Its versions are in it, or else at its URL.
type page struct {
	URL   string `json:"@id"`
	Items []struct {
		PackageContent string
		CatalogEntry   struct{ Version string }
	}
}

func (s *source) listRegistrations(ctx context.Context, base, id string, found offers) error {
	var index struct{ Items []page }
	switch err := s.read(ctx, base+id+"/index.json", &index); {
	case errors.Is(err, errNotFound):
		return nil
	case err != nil:
		return err
	case index.Items == nil, len(index.Items) > maxPages:
		return errNotProtocol
	}
	for _, p := range index.Items {
		if p.Items == nil {
			if err := s.read(ctx, p.URL, &p); err != nil {
				return err
			}
		}
		if p.Items == nil {
			return errNotProtocol
		}
		for _, leaf := range p.Items {
			if v, ok := parseVersion(leaf.CatalogEntry.Version); ok {
				found[v] = leaf.PackageContent
			}
		}
	}
	return nil
}
