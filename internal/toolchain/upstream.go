package toolchain

import (
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/buildgate/buildgate/internal/toolchain/packages"
)

// Upstream is the source from which a driver may fetch the packages that its feed lacks. With no URL, there is none.
type Upstream struct {
	// Of names the ecosystem, as its settings do. It is empty for .NET's.
	Of string
	// URL may be followed, after commas, by those of other hosts that hold an ecosystem's files.
	URL string
	// Credentials are USER:PASSWORD, or empty.
	Credentials string
	// Allow holds the names of the packages that may be fetched, in which * stands for any text, with commas between.
	Allow string
	// Timeout and MaxMB bound what one build fetches. Nothing is fetched into a feed that would pass FeedMB.
	Timeout       time.Duration
	MaxMB, FeedMB int64
}

var allowedName = regexp.MustCompile(`^@?[\w.*/:~-]+$`)

// Allowed returns the members of Allow, in lower case.
func (u Upstream) Allowed() []string {
	return strings.FieldsFunc(strings.ToLower(u.Allow), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// Allows reports whether a package may be fetched.
func (u Upstream) Allows(name string) bool {
	return u.URL != "" && slices.ContainsFunc(u.Allowed(), func(pattern string) bool {
		flat := strings.NewReplacer("/", " ").Replace                        // since * must match a slash too
		matches, _ := path.Match(flat(pattern), flat(strings.ToLower(name))) // Check has seen the pattern
		return matches
	})
}

// Check names a setting that is wrong. It never repeats the URL or the credentials.
func (u Upstream) Check() error {
	for _, source := range u.urls() {
		one := u
		one.URL = source
		if err := one.check(); err != nil && u.Of != "" {
			return errors.New(ownSetting.ReplaceAllString(err.Error(), "GATE_UPSTREAM_"+strings.ToUpper(u.Of)+"_$1"))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// ownSetting matches the settings that each ecosystem has for itself.
var ownSetting = regexp.MustCompile(`GATE_UPSTREAM_(URL|ALLOW|CREDENTIALS)`)

func (u Upstream) urls() []string {
	if u.Of == "" {
		return []string{u.URL}
	}
	return strings.Split(strings.ReplaceAll(u.URL, " ", ""), ",")
}

// Demand is the same for an ecosystem's feed. The settings must have been checked.
func (u Upstream) Demand(log *slog.Logger) packages.Demand {
	sources := u.urls()
	if user, password, given := strings.Cut(u.Credentials, ":"); given {
		index, _ := url.Parse(sources[0])
		index.User = url.UserPassword(user, password)
		sources[0] = index.String()
	}
	return packages.Demand{
		Sources: sources, Allows: u.Allows, Identity: fmt.Sprintf("%q %q", u.URL, u.Allowed()),
		Timeout: u.Timeout, Bytes: u.MaxMB << 20, FeedBytes: u.FeedMB << 20, Log: log,
	}
}

func (u Upstream) check() error {
	if u.URL == "" {
		if u.Allow != "" || u.Credentials != "" {
			return errors.New("GATE_UPSTREAM_ALLOW and GATE_UPSTREAM_CREDENTIALS need a source in GATE_UPSTREAM_URL")
		}
		return nil
	}
	const mostMB = 1 << 30
	switch source, err := url.Parse(u.URL); {
	case err != nil || source.Host == "" || source.Scheme != "https" && source.Scheme != "http":
		return errors.New("GATE_UPSTREAM_URL must be the http(s) URL of a package source's index")
	case source.User != nil:
		return errors.New("GATE_UPSTREAM_URL must hold no user or password; put them in GATE_UPSTREAM_CREDENTIALS")
	case u.Credentials != "" && !strings.Contains(u.Credentials, ":"):
		return errors.New("GATE_UPSTREAM_CREDENTIALS must be USER:PASSWORD; a token is the password of any user")
	case u.Credentials != "" && source.Scheme == "http" && !isLoopback(source.Hostname()):
		return errors.New("GATE_UPSTREAM_CREDENTIALS would be sent in the clear; use https in GATE_UPSTREAM_URL")
	case len(u.Allowed()) == 0:
		return errors.New(`GATE_UPSTREAM_ALLOW must name the packages that may be fetched, such as "Serilog,Serilog.*"`)
	case u.Timeout <= 0 || min(u.MaxMB, u.FeedMB) < 1 || max(u.MaxMB, u.FeedMB) > mostMB:
		return fmt.Errorf("GATE_UPSTREAM_TIMEOUT must be above 0, and GATE_UPSTREAM_MAX_MB and GATE_UPSTREAM_FEED_MB from 1 to %d", mostMB)
	}
	for _, pattern := range u.Allowed() {
		if !allowedName.MatchString(pattern) {
			return fmt.Errorf("GATE_UPSTREAM_ALLOW has %q, which is not a package's name, with * for any text", pattern)
		}
	}
	return nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}
