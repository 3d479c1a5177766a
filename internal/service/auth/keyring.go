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

// Keyring holds the tokens that the API takes.
type Keyring struct {
	token, file string
	entries     atomic.Pointer[[]Entry]
}

// Open returns a keyring with token, which has every scope of the default tenant, and the entries of file. Either may
// be empty, but there must be a token in one of them.
func Open(token, file string) (*Keyring, error) {
	k := &Keyring{token: strings.TrimSpace(token), file: file}
	if err := k.Reload(); err != nil {
		return nil, err
	}
	if len(*k.entries.Load()) == 0 {
		return nil, errors.New("there is no token: set GATE_TOKEN, or GATE_TOKENS_FILE with an entry from `gate token new`")
	}
	return k, nil
}

// Reload reads the tokens file again. After an error the earlier tokens stay in force.
func (k *Keyring) Reload() error {
	var entries []Entry
	if k.file != "" {
		var err error
		entries, err = readEntries(k.file)
		if err != nil {
			return fmt.Errorf("tokens file %s: %w", k.file, err)
		}
	}
	if k.token != "" {
		entries = append(entries, entryOf(k.token, buildgate.DefaultTenant, buildgate.AllScopes()))
	}
	seen := map[string]bool{}
	for i, entry := range entries {
		if seen[entry.SHA256] {
			return fmt.Errorf("tokens file %s: the token of entry %d is there twice, or is also GATE_TOKEN", k.file, i+1)
		}
		seen[entry.SHA256] = true
	}
	k.entries.Store(&entries)
	return nil
}

func readEntries(file string) ([]Entry, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(text.NewReader(bytes.NewReader(data)))
	decoder.DisallowUnknownFields() // a misspelt expires_at would make a token last for ever
	var entries []Entry
	if err := decoder.Decode(&entries); err != nil {
		return nil, fmt.Errorf("want a JSON list of {tenant, sha256, scopes, expires_at}: %w", err)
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

// Grant returns what token may do at now. It compares with every entry, each in constant time.
func (k *Keyring) Grant(token string, now time.Time) (buildgate.Grant, *api.Refusal) {
	sum := sha256.Sum256([]byte(token))
	digest, entries, found := hex.AppendEncode(nil, sum[:]), *k.entries.Load(), -1
	for i, entry := range entries {
		found = subtle.ConstantTimeSelect(subtle.ConstantTimeCompare(digest, []byte(entry.SHA256)), i, found)
	}
	if found < 0 || token == "" {
		return buildgate.Grant{}, api.Refuse(api.ReasonUnauthenticated, "",
			"send a token that this gate knows, as `Authorization: Bearer TOKEN`")
	}
	entry := entries[found]
	if !entry.ExpiresAt.IsZero() && !now.Before(entry.ExpiresAt) {
		return buildgate.Grant{}, api.Refuse(api.ReasonExpiredGrant, "", "the token expired at %s", entry.ExpiresAt.Format(time.RFC3339))
	}
	return buildgate.Grant{Tenant: entry.Tenant, Scopes: slices.Clone(entry.Scopes)}, nil
}
