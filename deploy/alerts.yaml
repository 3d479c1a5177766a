# Prometheus alert rules for the API and the workers. Scrape GATE_METRICS_LISTEN of each, and list this in rule_files.
groups:
  - name: buildgate
    rules:
      - alert: GateRedisAway
        expr: min(gate_redis_up) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: An API or a worker cannot reach Redis.
      - alert: GateNotAccepting
        expr: min(gate_redis_accepting) == 0 and min(gate_redis_up) == 1
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Redis is full or lacks its replicas, so every new build is refused. GET /readyz says which.
      - alert: GateNoAPI
        expr: absent(gate_redis_accepting)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No API is being scraped.
      - alert: GateNoWorker
        expr: absent(gate_worker_ready == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No worker is ready, so builds wait.
      - alert: GateWorkerNotReady
        expr: gate_worker_ready == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The worker {{ $labels.instance }} has lost its engine, or cannot warm up. Run gate doctor there.
      - alert: GateFaults
        expr: sum(rate(gate_builds_total{status="error"}[10m])) / sum(rate(gate_builds_total[10m])) > 0.01
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Over 1% of builds end as the gate's fault.
      - alert: GateQueueSlow
        expr: max by (queue) (gate_queue_age_seconds{queue!~".*-batch|webhook"}) > 60
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Interactive builds wait for over a minute on {{ $labels.queue }}. Add workers.
      - alert: GateRedisNearlyFull
        expr: max(gate_redis_used_bytes / (gate_redis_max_bytes > 0)) > 0.85
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Redis has used over 85% of its maxmemory. Raise that, or lower the tenants' bounds or the retention.
      - alert: GateTenantNearlyFull
        expr: max by (tenant) (gate_tenant_stored_bytes / gate_tenant_max_stored_bytes) > 0.9
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The tenant {{ $labels.tenant }} has used over 90% of its storage. Past it, verdicts are cut and builds refused.
      - alert: GateMemoryBudgetInUse
        expr: avg_over_time(gate_in_flight_bytes[10m]) / gate_in_flight_max_bytes > 0.7
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Large requests or builds wait for memory on {{ $labels.instance }}. Raise GATE_MAX_IN_FLIGHT_BYTES.
      - alert: GateTokensRefused
        expr: sum(rate(gate_refusals_total{reason=~"unauthenticated|expired_grant"}[5m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: More than one token a second is refused. The log says from where.
      - alert: GateWebhooksFailing
        expr: sum(rate(gate_webhook_attempts_total{result="failed"}[15m])) / sum(rate(gate_webhook_attempts_total[15m])) > 0.5
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: Most attempts at webhooks fail.
