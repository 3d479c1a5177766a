package promises

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/buildgate/buildgate/internal/gatetest"
)

const openAPIFile = "openapi.json"

func TestTheAPIKeepsEveryReleasedRouteAndField(t *testing.T) {
	stack := gatetest.Start(t, gatetest.Options{Workers: -1})
	today := withoutWebhookBodies(t, openAPIDocument(t, stack))
	eachRelease(t, func(t *testing.T, r release) {
		released := withoutWebhookBodies(t, r.read(t, openAPIFile))
		run(t, ".", tool(t, "oasdiff"), "breaking", released, today,
			"--fail-on", "WARN", "--severity-levels", "testdata/oasdiff-levels.txt", "--format", "singleline", "--color", "never")
	})
}

func openAPIDocument(t *testing.T, stack *gatetest.Stack) []byte {
	answer := stack.Caller(t).Do("GET /openapi.json", nil)
	if answer.Status != http.StatusOK {
		t.Fatalf("GET /openapi.json: %d %s", answer.Status, answer.Body)
	}
	return answer.Body
}

// withoutWebhookBodies returns the path of a copy of the document that lacks them. oasdiff judges such a body as one
// that callers send, so it would refuse a field that every build gains. The body is a Build, which the routes cover.
func withoutWebhookBodies(t *testing.T, data []byte) string {
	document := decode[map[string]any](t, data)
	webhooks, _ := document["webhooks"].(map[string]any)
	for _, webhook := range webhooks {
		post, _ := webhook.(map[string]any)["post"].(map[string]any)
		delete(post, "requestBody")
	}
	path := filepath.Join(t.TempDir(), openAPIFile)
	check(t, os.WriteFile(path, encode(t, document), 0o600))
	return path
}
