package httpapi

import (
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/buildgate/buildgate/api"
)

// refusedTokens bounds the log of refused tokens, which anyone who reaches the API can add to.
type refusedTokens struct {
	rate     *rate.Limiter
	unlogged atomic.Int64
}

func newRefusedTokens() *refusedTokens {
	const burst = 10
	return &refusedTokens{rate: rate.NewLimiter(rate.Every(time.Second), burst)}
}

// logRefused names the token only if the keyring knows it. Any other may be a secret that was meant for elsewhere.
func (s *server) logRefused(c *call, token string, refusal *api.Refusal) {
	if !s.refused.rate.Allow() {
		s.refused.unlogged.Add(1)
		return
	}
	log := s.dispatcher.Log.With("reason", refusal.Reason, "from", c.Request().RemoteAddr, "route", routeOf(c))
	if entry, known := s.Keyring.Find(token); known {
		log = log.With("tenant", entry.Tenant, "token", entry.Label())
	}
	if unlogged := s.refused.unlogged.Swap(0); unlogged > 0 {
		log = log.With("not_logged", unlogged)
	}
	log.Warn("token refused")
}
