// Package metrics holds the Prometheus metrics of the API and the worker. No label holds a caller's text, and only
// the operator names tenants, so the number of series is bounded.
package metrics

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/buildgate/buildgate/api"
)

// Metrics are one process's.
type Metrics struct {
	registry                           *prometheus.Registry
	builds, cache, requeues, handOvers *prometheus.CounterVec
	requests, refusals, webhooks       *prometheus.CounterVec
	tests, sources                     *prometheus.CounterVec
	phases, requestTimes               *prometheus.HistogramVec
}

// New returns metrics that start at zero.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, labels ...string) *prometheus.HistogramVec {
		options := prometheus.HistogramOpts{Name: name, Help: help, Buckets: prometheus.ExponentialBuckets(0.001, 2, 21)}
		return promauto.With(registry).NewHistogramVec(options, labels)
	}
	return &Metrics{
		registry:     registry,
		builds:       counter("gate_builds_total", "Builds that this process ended.", "status", "lane"),
		tests:        counter("gate_tests_total", "Cases and tests of the builds that this process ended.", "outcome"),
		sources:      counter("gate_source_bytes_total", "The bytes of the sources that the worker built, by where it got them.", "from"),
		cache:        counter("gate_cache_lookups_total", "Look-ups in the result cache.", "result"),
		requeues:     counter("gate_requeues_total", "Builds that were queued once more.", "reason"),
		handOvers:    counter("gate_hand_overs_total", "Builds that the fast lane handed to the full lane.", "reason"),
		requests:     counter("gate_http_requests_total", "Requests answered.", "route", "code"),
		refusals:     counter("gate_refusals_total", "Requests refused.", "reason"),
		webhooks:     counter("gate_webhook_attempts_total", "Attempts to deliver a webhook.", "result"),
		phases:       histogram("gate_build_phase_seconds", "Where the time of builds went, but for cached ones.", "phase", "lane"),
		requestTimes: histogram("gate_http_request_seconds", "The time to answer, waits included.", "route"),
	}
}

// Handler serves the metrics. A scrape while Redis is away lacks only the queues' gauges.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Ended counts a build's verdict and its times.
func (m *Metrics) Ended(build api.Build) {
	m.builds.WithLabelValues(string(build.Status), string(build.Lane)).Inc()
	if build.Cached {
		return
	}
	observe := func(phase string, ms int64) {
		m.phases.WithLabelValues(phase, string(build.Lane)).Observe(float64(ms) / 1000)
	}
	observe("queued", build.Timings.QueuedMS)
	observe("total", build.Timings.TotalMS)
	if !build.StartedAt.IsZero() {
		observe("build", build.Timings.BuildMS)
	}
	if build.Run != nil && build.Status != api.StatusCancelled { // a cancelled run has only its output
		observe("run", build.Run.DurationMS)
	}
	if build.Tests != nil {
		m.countTests(build.Tests)
		observe("tests", testTime(build))
	}
}

// countTests takes the passes from the totals, since they are the first that a very large suite's list leaves out.
func (m *Metrics) countTests(tests *api.TestReport) {
	m.tests.WithLabelValues(string(api.TestPassed)).Add(float64(tests.Counts.Passed))
	for _, result := range tests.Results {
		if result.Outcome != api.TestPassed {
			m.tests.WithLabelValues(string(result.Outcome)).Inc()
		}
	}
}

// testTime adds up the tests' own times. A suite's tests can overlap or overstate theirs, so the build's time bounds it.
func testTime(build api.Build) (ms int64) {
	for _, result := range build.Tests.Results {
		ms += min(max(result.DurationMS, 0), build.Timings.BuildMS)
	}
	return min(ms, build.Timings.BuildMS)
}

// CacheLookup counts a look-up in the result cache.
func (m *Metrics) CacheLookup(hit bool) { m.cache.WithLabelValues(either(hit, "hit", "miss")).Inc() }

// Sources counts the bytes that a build's worker read from Redis, and those that it had kept.
func (m *Metrics) Sources(read, kept int) {
	m.sources.WithLabelValues("redis").Add(float64(read))
	m.sources.WithLabelValues("memory").Add(float64(kept))
}

// Requeued counts a build that was queued once more.
func (m *Metrics) Requeued(reason string) { m.requeues.WithLabelValues(reason).Inc() }

// HandedOver counts a build that the fast lane was unsure of.
func (m *Metrics) HandedOver(reason string) { m.handOvers.WithLabelValues(reason).Inc() }

// Answered counts a request. route is a pattern, never a path.
func (m *Metrics) Answered(route string, code int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(code)).Inc()
	m.requestTimes.WithLabelValues(route).Observe(took.Seconds())
}

// Refused counts a refusal.
func (m *Metrics) Refused(reason api.Reason) { m.refusals.WithLabelValues(string(reason)).Inc() }

// Webhook counts an attempt to deliver a webhook.
func (m *Metrics) Webhook(delivered bool) {
	m.webhooks.WithLabelValues(either(delivered, "delivered", "failed")).Inc()
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
