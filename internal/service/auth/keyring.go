package auth

import (
	"bytes"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
	"github.com/buildgate/buildgate/internal/buildgate/text"
)

// Keyring holds the tokens that the API takes, and the tenants' own terms.
type Keyring struct {
	token, file string
	contents    atomic.Pointer[contents]
}

type contents struct {
	tokens  []Entry
	tenants map[string]Tenant
}

// Open returns a keyring with token, which has every scope of the default tenant, and the entries of file. Either may
// be empty, but there must be a token in one of them.
func Open(token, file string) (*Keyring, error) {
	k := &Keyring{token: strings.TrimSpace(token), file: file}
	if err := k.Reload(); err != nil {
		return nil, err
	}
	if len(k.contents.Load().tokens) == 0 {
		return nil, errors.New("there is no token: set GATE_TOKEN, or GATE_TOKENS_FILE with an entry from `gate token new`")
	}
	return k, nil
}

// Reload reads the tokens file again. After an error the earlier tokens stay in force.
func (k *Keyring) Reload() error {
	read, err := k.read()
	if err != nil {
		return fmt.Errorf("tokens file %s: %w", k.file, err)
	}
	k.contents.Store(read)
	return nil
}

func (k *Keyring) read() (*contents, error) {
	var entries []Entry
	if k.file != "" {
		data, err := os.ReadFile(k.file)
		if err != nil {
			return nil, err
		}
		if entries, err = Parse(data); err != nil {
			return nil, err
		}
	}
	if k.token != "" {
		own := entryOf(k.token, buildgate.DefaultTenant, buildgate.AllScopes())
		own.Name = "GATE_TOKEN"
		entries = append(entries, own)
	}
	read, seen := &contents{tenants: map[string]Tenant{}}, map[string]bool{}
	for i, entry := range entries {
		var err error
		switch _, hasTerms := read.tenants[entry.Tenant]; {
		case seen[entry.SHA256]:
			return nil, fmt.Errorf("the token of entry %d is there twice, or is also GATE_TOKEN", i+1)
		case entry.IsToken():
			read.tokens, seen[entry.SHA256] = append(read.tokens, entry), true
		case hasTerms:
			err = fmt.Errorf("the tenant %q has terms in an earlier entry", entry.Tenant)
		default:
			read.tenants[entry.Tenant], err = entry.tenant(k.file)
		}
		if err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return read, nil
}

// Parse returns the entries of a tokens file.
func Parse(data []byte) ([]Entry, error) {
	decoder := json.NewDecoder(text.NewReader(bytes.NewReader(data)))
	decoder.DisallowUnknownFields() // a misspelt expires_at would make a token last for ever
	var entries []Entry
	if err := decoder.Decode(&entries); err != nil {
		return nil, fmt.Errorf("want a JSON list of {name, tenant, sha256, scopes, expires_at}: %w", err)
	}
	if decoder.More() {
		return nil, errors.New("there is text after the list")
	}
	for i := range entries {
		entries[i].SHA256 = strings.ToLower(entries[i].SHA256)
		if err := entries[i].check(); err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return entries, nil
}

// Tenant returns a tenant's own terms, which are all zero unless the file gives some.
func (k *Keyring) Tenant(name string) Tenant { return k.contents.Load().tenants[name] }

// Find returns a token's entry, even if it has expired. It compares with every entry, each in constant time.
func (k *Keyring) Find(token string) (Entry, bool) {
	sum := sha256.Sum256([]byte(token))
	digest, entries, found := hex.AppendEncode(nil, sum[:]), k.contents.Load().tokens, -1
	for i, entry := range entries {
		found = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(digest, []byte(entry.SHA256)), i, found)
	}
	if found < 0 || token == "" {
		return Entry{}, false
	}
	return entries[found], true
}

// Grant returns what token may do at now.
func (k *Keyring) Grant(token string, now time.Time) (buildgate.Grant, *api.Refusal) {
	entry, known := k.Find(token)
	if !known {
		return buildgate.Grant{}, api.Refuse(api.ReasonUnauthenticated, "",
			"send a token that this gate knows, as `Authorization: Bearer TOKEN`")
	}
	if !entry.ExpiresAt.IsZero() && !now.Before(entry.ExpiresAt) {
		return buildgate.Grant{}, api.Refuse(api.ReasonExpiredGrant, "", "the token expired at %s", entry.ExpiresAt.Format(time.RFC3339))
	}
	return buildgate.Grant{Tenant: entry.Tenant, Scopes: slices.Clone(entry.Scopes)}, nil
}
