package metrics

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/buildgate/buildgate/api"
	"github.com/buildgate/buildgate/internal/service/store"
)

// atScrape is a collector of values that are read at each scrape. It describes none beforehand, as they come and go.
type atScrape func(gauge func(desc *prometheus.Desc, value float64, labels ...string))

func (atScrape) Describe(chan<- *prometheus.Desc) {}

func (read atScrape) Collect(out chan<- prometheus.Metric) {
	read(func(desc *prometheus.Desc, value float64, labels ...string) {
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	})
}

// WatchQueues adds the depth and age of the queues, which are the same in every process.
func (m *Metrics) WatchQueues(records *store.Store) {
	up := prometheus.NewDesc("gate_redis_up", "1 if Redis answered this scrape.", nil, nil)
	depth := prometheus.NewDesc("gate_queue_depth", "Tasks that wait on a queue.", []string{"queue"}, nil)
	age := prometheus.NewDesc("gate_queue_age_seconds", "How long the oldest task on a queue has waited.", []string{"queue"}, nil)
	m.registry.MustRegister(atScrape(func(gauge func(*prometheus.Desc, float64, ...string)) {
		queues, err := records.Backlogs(context.Background())
		if err != nil {
			gauge(up, 0)
			return
		}
		gauge(up, 1)
		for _, queue := range queues {
			gauge(depth, float64(queue.Depth), queue.Name)
			gauge(age, queue.Age.Seconds(), queue.Name)
		}
	}))
}

// WatchWorker adds a worker's state, its pools and how many leftovers it has reaped.
func (m *Metrics) WatchWorker(report func() api.Worker, reaped func() int64) {
	ready := prometheus.NewDesc("gate_worker_ready", "1 if the worker's engine answers and its first sandboxes are warm.", nil, nil)
	running := prometheus.NewDesc("gate_worker_running", "Builds that the worker is running.", nil, nil)
	pools := prometheus.NewDesc("gate_pool_sandboxes", "The worker's sandboxes.", []string{"pool", "state"}, nil)
	evicted := prometheus.NewDesc("gate_pool_evicted", "Warm sandboxes that made room for another tenant's, since the start.", []string{"pool"}, nil)
	m.registry.MustRegister(atScrape(func(gauge func(*prometheus.Desc, float64, ...string)) {
		worker := report()
		gauge(ready, map[bool]float64{true: 1}[worker.Ready])
		gauge(running, float64(worker.Running))
		for _, pool := range worker.Pools {
			gauge(pools, float64(pool.Idle), pool.Name, "idle")
			gauge(pools, float64(pool.Busy), pool.Name, "busy")
			gauge(pools, float64(pool.Starting), pool.Name, "starting")
			gauge(evicted, float64(pool.Evicted), pool.Name)
		}
	}))
	options := prometheus.CounterOpts{Name: "gate_reaped_total", Help: "Containers and workspaces of dead owners that the worker removed."}
	m.registry.MustRegister(prometheus.NewCounterFunc(options, func() float64 { return float64(reaped()) }))
}
