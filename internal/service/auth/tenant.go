package auth

import (
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/buildgate/buildgate/internal/buildgate/text"
)

// Terms are a tenant's own settings. One that is zero is the API's.
type Terms struct {
	MaxUnfinished  int64   `json:"max_unfinished,omitempty"`
	MaxStoredBytes int64   `json:"max_stored_bytes,omitempty"`
	Weight         float64 `json:"weight,omitempty"`
	// WebhookSecretFile keeps the secret out of the tokens file. A relative path starts at that file's folder.
	WebhookSecretFile string `json:"webhook_secret_file,omitempty"`
}

// Tenant is a tenant's terms, with the key that its WebhookSecretFile holds.
type Tenant struct {
	Terms
	WebhookKey []byte
}

const leastWeight, mostWeight = 0.01, 100

func (t Terms) check() error {
	if t.MaxUnfinished < 0 || t.MaxStoredBytes < 0 {
		return errors.New("max_unfinished and max_stored_bytes must be above 0")
	}
	if t.Weight != 0 && (t.Weight < leastWeight || t.Weight > mostWeight) {
		return fmt.Errorf("weight must be from %v to %v", leastWeight, mostWeight)
	}
	return nil
}

// tenant reads the secret that the terms name, if any.
func (t Terms) tenant(tokensFile string) (Tenant, error) {
	path := t.WebhookSecretFile
	if path == "" {
		return Tenant{Terms: t}, nil
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(tokensFile), path)
	}
	secret, err := os.ReadFile(path)
	if err != nil {
		return Tenant{}, fmt.Errorf("webhook_secret_file: %w", err)
	}
	key, err := WebhookKey(text.String(secret))
	if err != nil {
		return Tenant{}, fmt.Errorf("webhook_secret_file %s must hold %w", path, err)
	}
	return Tenant{Terms: t, WebhookKey: key}, nil
}

// WebhookKey returns the key in a secret of the Standard Webhooks specification. Its error says what one looks like.
func WebhookKey(secret string) ([]byte, error) {
	const leastBytes = 24 // as the specification asks
	key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(strings.TrimSpace(secret), "whsec_"))
	if err != nil || len(key) < leastBytes {
		return nil, fmt.Errorf("whsec_ and at least %d random bytes in base64, as from `echo whsec_$(openssl rand -base64 32)`", leastBytes)
	}
	return key, nil
}
