package setup

import (
	"errors"
	"maps"
	"slices"

	"github.com/spf13/pflag"

	"github.com/buildgate/buildgate/internal/settings"
	"github.com/buildgate/buildgate/internal/toolchain"
	"github.com/buildgate/buildgate/internal/toolchain/registry"
)

func (s *Settings) bindUpstream(flags *pflag.FlagSet) {
	if s.upstreams == nil {
		s.upstreams = map[string]*toolchain.Upstream{}
		for _, language := range registry.Languages {
			if language.Packages != nil {
				s.upstreams[language.Packages.Name] = &toolchain.Upstream{Of: language.Packages.Name}
			}
		}
	}
	settings.Bind(flags, func(f *pflag.FlagSet) {
		u := &s.Upstream
		f.StringVar(&u.URL, "upstream-url", u.URL, "the index of a source from which to fetch the .NET packages that the feed lacks; none by default")
		f.StringVar(&u.Allow, "upstream-allow", u.Allow, "the packages that may be fetched, with commas between; * stands for any text")
		f.Var(secret{&u.Credentials}, "upstream-credentials", "USER:PASSWORD for that source")
		f.DurationVar(&u.Timeout, "upstream-timeout", u.Timeout, "how long one build's packages may take to fetch")
		f.Int64Var(&u.MaxMB, "upstream-max-mb", u.MaxMB, "how much room the packages that one build fetches may take")
		f.Int64Var(&u.FeedMB, "upstream-feed-mb", u.FeedMB, "the size of the feed past which nothing is fetched")
		for name, u := range s.upstreams {
			f.StringVar(&u.URL, "upstream-"+name+"-url", u.URL, "as --upstream-url, for "+name+"; after commas, other hosts that hold its files")
			f.StringVar(&u.Allow, "upstream-"+name+"-allow", u.Allow, "as --upstream-allow, for "+name)
			f.Var(secret{&u.Credentials}, "upstream-"+name+"-credentials", "as --upstream-credentials, for "+name)
		}
	})
}

// UpstreamOf returns an ecosystem's source, with the bounds that all have.
func (s *Settings) UpstreamOf(ecosystem string) (u toolchain.Upstream) {
	if own := s.upstreams[ecosystem]; own != nil {
		u = *own
	}
	u.Timeout, u.MaxMB, u.FeedMB = s.Upstream.Timeout, s.Upstream.MaxMB, s.Upstream.FeedMB
	return u
}

func (s *Settings) checkUpstreams() error {
	err := s.Upstream.Check()
	for _, name := range slices.Sorted(maps.Keys(s.upstreams)) {
		err = errors.Join(err, s.UpstreamOf(name).Check())
	}
	return err
}

// Private returns, by their flags, the settings that may be passed on only as variables. A source's URL can have a key in it.
func (s *Settings) Private() map[string]string {
	private := map[string]string{"upstream-url": s.Upstream.URL, "upstream-credentials": s.Upstream.Credentials}
	for name, u := range s.upstreams {
		private["upstream-"+name+"-url"], private["upstream-"+name+"-credentials"] = u.URL, u.Credentials
	}
	return private
}

// secret is a flag's value that never prints.
type secret struct{ value *string }

func (secret) String() string { return "" }
func (secret) Type() string   { return "string" }

func (s secret) Set(value string) error {
	*s.value = value
	return nil
}
