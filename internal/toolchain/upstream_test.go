package toolchain_test

import (
	"strings"
	"testing"
	"time"

	"github.com/buildgate/buildgate/internal/toolchain"
)

func TestAWrongUpstreamSettingIsNamedWithoutItsSecret(t *testing.T) {
	const source = "https://packages.example.com/index.json"
	for want, u := range map[string]toolchain.Upstream{
		"need a source":         {Allow: "A"},
		"http(s) URL":           {URL: "hunter2/feed", Allow: "A"},
		"no user or password":   {URL: "https://ann:hunter2@packages.example.com", Allow: "A"},
		"USER:PASSWORD":         {URL: source, Allow: "A", Credentials: "hunter2"},
		"in the clear":          {URL: "http://packages.example.com", Allow: "A", Credentials: "ann:hunter2"},
		"must name the package": {URL: source, Allow: " , "},
		`has "a@1"`:             {URL: source, Allow: "B.*,A@1"},
		"TIMEOUT must be":       {URL: source, Allow: "A", Timeout: -time.Second},
	} {
		u.Timeout, u.MaxMB, u.FeedMB = u.Timeout+time.Second, 1, 1
		if err := u.Check(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
