package httpapi

import (
	"cmp"
	"context"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/store"
)

// rulesOf returns the operator's rules, with the tenant's own terms over them.
func (s *server) rulesOf(tenant string) store.Rules {
	rules, own := s.Rules, s.Keyring.Tenant(tenant)
	rules.MaxUnfinished = cmp.Or(own.MaxUnfinished, rules.MaxUnfinished)
	rules.MaxStoredBytes = cmp.Or(own.MaxStoredBytes, rules.MaxStoredBytes)
	rules.Weight = cmp.Or(own.Weight, rules.Weight)
	return rules
}

func (s *server) addBounds(usage *api.Usage) {
	rules := s.rulesOf(usage.Tenant)
	usage.MaxUnfinished, usage.MaxStoredBytes, usage.Weight = rules.MaxUnfinished, rules.MaxStoredBytes, rules.Weight
}

func (s *server) usages(ctx context.Context) ([]api.Usage, error) {
	all, err := s.store.Usages(ctx)
	for i := range all {
		s.addBounds(&all[i])
	}
	return all, err
}
