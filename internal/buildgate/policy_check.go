package buildgate

import (
	"errors"
	"fmt"
	"net/url"
)

// Check reports a policy that would leave something unlimited, or that contradicts itself.
func (p Policy) Check() error {
	var errs []error
	for _, pair := range []struct {
		name           string
		value, ceiling float64
	}{
		{"TIMEOUT_MS", float64(p.Defaults.TimeoutMS), float64(p.Ceilings.TimeoutMS)},
		{"MEMORY_MB", float64(p.Defaults.MemoryMB), float64(p.Ceilings.MemoryMB)},
		{"CPUS", p.Defaults.CPUs, p.Ceilings.CPUs},
		{"PIDS", float64(p.Defaults.Pids), float64(p.Ceilings.Pids)},
	} {
		if !(pair.value > 0 && pair.value <= pair.ceiling) {
			errs = append(errs, fmt.Errorf("GATE_DEFAULT_%[1]s must be above 0 and at most GATE_MAX_%[1]s", pair.name))
		}
	}
	least := min(int64(p.RunTimeout), p.MaxFiles, p.MaxFileBytes, p.MaxTotalBytes, p.MaxPathBytes, p.MaxPathDepth,
		p.MaxDiagnostics, p.MaxOutputBytes, p.MaxStackMB, p.MaxProgramOutputBytes)
	if least <= 0 {
		errs = append(errs, errors.New("GATE_DEFAULT_RUN_TIMEOUT and every GATE_MAX_ setting must be above 0"))
	}
	for _, prefix := range p.WebhookAllow {
		if u, err := url.Parse(prefix); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			errs = append(errs, fmt.Errorf("GATE_WEBHOOK_ALLOW: %q is not an http or https URL", prefix))
		}
	}
	return errors.Join(errs...)
}
