package auth

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

func tokensFile(t *testing.T, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "tokens.json")
	if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

func TestNewTokenHoldsUntilItsDateHoweverTheFileIsSaved(t *testing.T) {
	expiry := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	token, entry, err := NewToken("team", []buildgate.Scope{buildgate.ScopeRead}, expiry)
	if err != nil {
		t.Fatal(err)
	}
	list, _ := json.Marshal([]Entry{entry})
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(string(list))
	for _, content := range []string{string(list), "\uFEFF" + string(list) + "\r\n", utf16} {
		keyring, err := Open("", tokensFile(t, content))
		if err != nil {
			t.Fatal(err)
		}
		if grant, refusal := keyring.Grant(token, expiry.Add(-time.Second)); refusal != nil || grant.Tenant != "team" || len(grant.Scopes) != 1 {
			t.Errorf("before its date: %v, %v", grant, refusal)
		}
		for sent, reason := range map[string]api.Reason{token: api.ReasonExpiredGrant, "": api.ReasonUnauthenticated, entry.SHA256: api.ReasonUnauthenticated} {
			if _, refusal := keyring.Grant(sent, expiry); refusal == nil || refusal.Reason != reason {
				t.Errorf("got %v, want %s", refusal, reason)
			}
		}
	}
}

func TestFaultyTokensFileIsRefusedByCause(t *testing.T) {
	entry := `{"tenant": "a", "sha256": "` + strings.Repeat("a", 64) + `", "scopes": ["read"]}`
	with := func(old, replacement string) string { return "[" + strings.Replace(entry, old, replacement, 1) + "]" }
	for content, says := range map[string]string{
		"[]":                                      "there is no token",
		entry:                                     "JSON list",
		"[" + entry + "] x":                       "after the list",
		"[" + entry + "," + entry + "]":           "twice",
		with(`"a"`, `"a:b"`):                      "tenant",
		with("aaaa", "hunter2"):                   "sha256",
		with("read", "write"):                     `scope "write"`,
		with(`"read"`, ""):                        "at least one",
		with("}", `, "weight": 2}`):               "an entry of their own",
		with("}", `, "name": "a b"}`):             "name",
		`[{"tenant": "a"}]`:                       "sha256",
		`[{"tenant": "a", "weight": -1}]`:         "weight must be",
		`[{"tenant": "a", "max_unfinished": -1}]`: "above 0",
		`[{"tenant": "a", "webhook_secret_file": "none"}]`:             "webhook_secret_file",
		`[{"tenant": "a", "weight": 2}, {"tenant": "a", "weight": 3}]`: "an earlier entry",
		with("}", `, "expires": "x"}`):                                 `"expires"`,
	} {
		if _, err := Open("", tokensFile(t, content)); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want it to say %q", content, err, says)
		}
	}
}
