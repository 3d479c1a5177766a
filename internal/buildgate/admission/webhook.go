package admission

import (
	"net/url"
	"slices"
	"strings"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/buildgate"
)

// CheckWebhook refuses a URL that is not below one on the operator's allowlist.
func CheckWebhook(p buildgate.Policy, raw string) *api.Refusal {
	if len(p.WebhookAllow) == 0 {
		return api.Refuse(api.ReasonDisabled, "webhook", "webhooks are off until the operator lists targets in GATE_WEBHOOK_ALLOW")
	}
	u, err := url.Parse(raw)
	if err != nil || u.Host == "" || len(raw) > 2048 {
		return api.Refuse(api.ReasonInvalidRequest, "webhook", "webhook is not an absolute URL of at most 2048 bytes")
	}
	// The receiver might resolve these to a path that is not below the allowed one.
	climbs := strings.Contains(u.Path, "..") || strings.ContainsAny(u.Path, `\%`)
	if climbs || u.User != nil || !slices.ContainsFunc(p.WebhookAllow, func(prefix string) bool {
		allowed, err := url.Parse(prefix)
		return err == nil && allowed.Scheme == u.Scheme && strings.EqualFold(allowed.Host, u.Host) &&
			strings.HasPrefix(u.Path+"/", strings.TrimSuffix(allowed.Path, "/")+"/")
	}) {
		return api.Refuse(api.ReasonDenied, "webhook", "the webhook is not on the operator's allowlist")
	}
	return nil
}
