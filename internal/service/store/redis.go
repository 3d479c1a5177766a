package store

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// DefaultURL is where Redis is unless GATE_REDIS_URL says otherwise.
const DefaultURL = "redis://127.0.0.1:6379"

const (
	dialTimeout = time.Second
	readTimeout = 10 * time.Second // a call's context sets the shorter, usual bound
	noRetries   = -1               // the store retries by itself, so that it knows whether a write may have happened
)

// NewClient returns a client that fails quickly while Redis is away. A URL with master_name=NAME is that of a sentinel.
// A rediss:// URL may carry ca_file=PATH, the certificates to trust in place of the system's. No error repeats the URL,
// which holds a password.
func NewClient(address string) (*redis.Client, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("GATE_REDIS_URL is not a URL such as redis://:PASSWORD@HOST:6379; percent-encode the password")
	}
	query := u.Query()
	caFile := query.Get("ca_file")
	query.Del("ca_file")
	u.RawQuery = query.Encode()
	if query.Has("master_name") {
		return newFailoverClient(u.String(), caFile)
	}
	options, err := redis.ParseURL(u.String())
	if err != nil {
		return nil, fmt.Errorf("GATE_REDIS_URL must look like redis://:PASSWORD@HOST:6379, or rediss:// for TLS: %w", err)
	}
	if err := trust(options.TLSConfig, caFile); err != nil {
		return nil, err
	}
	options.ContextTimeoutEnabled, options.DisableIdentity = true, true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	options.DialerRetries, options.MaxRetries = 1, noRetries
	options.DialTimeout, options.ReadTimeout = cmp.Or(options.DialTimeout, dialTimeout), cmp.Or(options.ReadTimeout, readTimeout)
	return redis.NewClient(options), nil
}

func newFailoverClient(address, caFile string) (*redis.Client, error) {
	const form = "with Sentinel, GATE_REDIS_URL must look like redis://SENTINEL:26379?master_name=NAME&addr=OTHER:26379&password=PASSWORD"
	options, err := redis.ParseFailoverURL(address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", form, err)
	}
	if options.MasterName == "" || options.ReplicaOnly || options.RouteByLatency || options.RouteRandomly {
		return nil, errors.New(form + ", and send nothing to replicas")
	}
	if err := trust(options.TLSConfig, caFile); err != nil {
		return nil, err
	}
	if options.TLSConfig != nil {
		options.TLSConfig.ServerName = "" // each server is held to its own name, not the first sentinel's
	}
	options.ContextTimeoutEnabled, options.DisableIdentity = true, true
	options.DialerRetries, options.MaxRetries = 1, noRetries
	options.DialTimeout, options.ReadTimeout = cmp.Or(options.DialTimeout, dialTimeout), cmp.Or(options.ReadTimeout, readTimeout)
	return redis.NewFailoverClient(options), nil
}

// trust makes config trust the certificates in caFile, if that is set.
func trust(config *tls.Config, caFile string) error {
	if caFile == "" {
		return nil
	}
	if config == nil {
		return errors.New("GATE_REDIS_URL: ca_file needs the scheme rediss://")
	}
	pem, err := os.ReadFile(caFile)
	if err != nil {
		return fmt.Errorf("GATE_REDIS_URL: ca_file: %w", err)
	}
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(pem) {
		return fmt.Errorf("GATE_REDIS_URL: ca_file: %s holds no PEM certificate", caFile)
	}
	return nil
}
