package service

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/gatetest"
	"github.com/buildgate/buildgate/internal/service/httpapi"
)

const alertRules = "../../deploy/alerts.yaml"

func TestAlertRulesFireOnTheirFaultsAndNotOtherwise(t *testing.T) {
	gatetest.SkipShort(t)
	for _, args := range [][]string{{"check", "rules", alertRules}, {"test", "rules", "testdata/alerts_test.yaml"}} {
		if out, err := exec.CommandContext(t.Context(), "promtool", args...).CombinedOutput(); err != nil {
			t.Errorf("promtool %s: %v\n%s", args[0], err, out)
		}
	}
}

func TestAlertRulesNameOnlyMetricsThatAreServed(t *testing.T) {
	receiver := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(receiver.Close)
	g := newGate(t, func(c *httpapi.Config) { c.Admission.Policy.WebhookAllow = []string{receiver.URL} })
	g.dispatcher.Metrics.WatchWorker(func() api.Worker { return api.Worker{} }, func() int64 { return 0 })
	sub := script("print")
	sub.Webhook = receiver.URL
	g.Do("POST /v1/builds/"+g.Submit(sub).ID+"/cancel", nil)
	g.Do("GET /v1/builds/none", nil)
	gatetest.Eventually(t, patience, "the webhook fails", func() bool { return g.metric(`gate_webhook_attempts_total{result="failed"}`) > 0 })

	served := slices.Collect(maps.Keys(gatetest.Scrape(t, g.dispatcher.Metrics.Handler())))
	rules, err := os.ReadFile(alertRules)
	must(t, err)
	for _, name := range regexp.MustCompile(`gate_\w+`).FindAllString(string(rules), -1) {
		want(t, name+" is served", slices.ContainsFunc(served, func(series string) bool { return strings.Split(series, "{")[0] == name }), true)
	}
}
