// Package auth turns a bearer token into a grant. It keeps only digests of tokens, and knows no HTTP.
package auth

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/buildgate/buildgate/internal/buildgate"
)

// Entry is one element of the tokens file: a token or, with no SHA256, a tenant's terms.
type Entry struct {
	Name      string            `json:"name,omitempty"`
	Tenant    string            `json:"tenant"`
	SHA256    string            `json:"sha256,omitempty"`
	Scopes    []buildgate.Scope `json:"scopes,omitempty"`
	ExpiresAt time.Time         `json:"expires_at,omitzero"`
	Terms
}

// IsToken tells a token's entry from one with a tenant's terms.
func (e Entry) IsToken() bool { return e.SHA256 != "" }

// ID is the start of a token's digest, which stands for a token that has no name.
func (e Entry) ID() string { return e.SHA256[:min(len(e.SHA256), 12)] }

// Label returns a token's name or, if it has none, its ID.
func (e Entry) Label() string { return cmp.Or(e.Name, e.ID()) }

// A tenant's name is part of Redis keys, so it may not hold their separator.
var tenantName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$`)

// NewToken returns a random token and its entry for the tokens file. A zero expires means never.
func NewToken(tenant string, scopes []buildgate.Scope, expires time.Time) (token string, entry Entry, err error) {
	token = "gate_" + strings.ToLower(rand.Text()+rand.Text())
	entry = entryOf(token, tenant, scopes)
	entry.ExpiresAt = expires.UTC().Truncate(time.Second)
	if err := entry.check(); err != nil {
		return "", Entry{}, err
	}
	return token, entry, nil
}

// Named returns the entry with a name, or says why it cannot have that one.
func (e Entry) Named(name string) (Entry, error) {
	e.Name = name
	return e, e.check()
}

func entryOf(token, tenant string, scopes []buildgate.Scope) Entry {
	sum := sha256.Sum256([]byte(token))
	return Entry{Tenant: tenant, SHA256: hex.EncodeToString(sum[:]), Scopes: scopes}
}

func (e Entry) check() error {
	if !tenantName.MatchString(e.Tenant) {
		return fmt.Errorf("tenant %q must be 1 to 64 letters, digits, dots, dashes or underscores, "+
			"and start with a letter or digit", e.Tenant)
	}
	if e.Name != "" && !tenantName.MatchString(e.Name) {
		return fmt.Errorf("name %q must be 1 to 64 letters, digits, dots, dashes or underscores, and start with a letter or digit", e.Name)
	}
	if e.Terms != (Terms{}) {
		if e.IsToken() || e.Name != "" || e.Scopes != nil || !e.ExpiresAt.IsZero() {
			return errors.New(`a tenant's bounds, weight and secret go in an entry of their own, such as {"tenant": "a", "weight": 2}`)
		}
		return e.Terms.check()
	}
	// The value is not repeated: a common slip is to put the token itself here.
	if sum, err := hex.DecodeString(e.SHA256); err != nil || len(sum) != sha256.Size {
		return errors.New("sha256 must be the token's SHA-256, as 64 hex digits")
	}
	if len(e.Scopes) == 0 {
		return fmt.Errorf("a token needs at least one of the scopes %v", buildgate.AllScopes())
	}
	for _, scope := range e.Scopes {
		if !slices.Contains(buildgate.AllScopes(), scope) {
			return fmt.Errorf("scope %q is not one of %v", scope, buildgate.AllScopes())
		}
	}
	return nil
}
