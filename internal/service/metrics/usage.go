package metrics

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/store"
)

// WatchMemory adds how much of the process's budget for work in flight is held.
func (m *Metrics) WatchMemory(used func() int, size int) {
	held := prometheus.NewDesc("gate_in_flight_bytes", "The memory that requests or builds hold.", nil, nil)
	limit := prometheus.NewDesc("gate_in_flight_max_bytes", "GATE_MAX_IN_FLIGHT_BYTES.", nil, nil)
	m.registry.MustRegister(atScrape(func(gauge func(*prometheus.Desc, float64, ...string)) {
		gauge(held, float64(used()))
		gauge(limit, float64(size))
	}))
}

// WatchRedis adds how full Redis is, and whether it would take a build.
func (m *Metrics) WatchRedis(records *store.Store) {
	accepting := prometheus.NewDesc("gate_redis_accepting", "1 if Redis answers, has room, and has the replicas that are asked for.", nil, nil)
	usedBytes := prometheus.NewDesc("gate_redis_used_bytes", "The memory that Redis uses.", nil, nil)
	maxBytes := prometheus.NewDesc("gate_redis_max_bytes", "Its maxmemory, or 0.", nil, nil)
	m.registry.MustRegister(atScrape(func(gauge func(*prometheus.Desc, float64, ...string)) {
		gauge(accepting, map[bool]float64{true: 1}[records.Writable(context.Background()) == nil])
		if used, limit, err := records.Memory(context.Background()); err == nil {
			gauge(usedBytes, float64(used))
			gauge(maxBytes, float64(limit))
		}
	}))
}

// WatchTenants adds each tenant's usage and bounds, which are the same in every API.
func (m *Metrics) WatchTenants(read func(context.Context) ([]api.Usage, error)) {
	m.registry.MustRegister(tenants(read))
}

type tenants func(context.Context) ([]api.Usage, error)

func (tenants) Describe(chan<- *prometheus.Desc) {}

func (read tenants) Collect(out chan<- prometheus.Metric) {
	all, _ := read(context.Background()) // gate_redis_up says why there are none
	for _, usage := range all {
		add := func(kind prometheus.ValueType, name, help string, value float64) {
			out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, []string{"tenant"}, nil), kind, value, usage.Tenant)
		}
		const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
		add(gauge, "gate_tenant_unfinished", "The tenant's builds that have not ended.", float64(usage.Unfinished))
		add(gauge, "gate_tenant_max_unfinished", "The bound on those.", float64(usage.MaxUnfinished))
		add(gauge, "gate_tenant_stored_bytes", "What the tenant has in Redis.", float64(usage.StoredBytes))
		add(gauge, "gate_tenant_max_stored_bytes", "The bound on that.", float64(usage.MaxStoredBytes))
		add(counter, "gate_tenant_builds_total", "The tenant's builds that have ended.", float64(usage.Builds))
		add(counter, "gate_tenant_worker_seconds_total", "The time that its builds have held workers' slots.", float64(usage.WorkerMS)/1000)
	}
}
