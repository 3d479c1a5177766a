# For `promtool test rules`: a sound service fires nothing, and each alert fires on its fault.
rule_files: [../../../deploy/alerts.yaml]
tests:
  - name: a sound service, with a long batch and no maxmemory
    interval: 1m
    input_series:
      - { series: gate_redis_up, values: 1x60 }
      - { series: gate_redis_accepting, values: 1x60 }
      - { series: gate_worker_ready, values: 1x60 }
      - { series: gate_redis_used_bytes, values: 90x60 }
      - { series: gate_redis_max_bytes, values: 0x60 }
      - { series: 'gate_builds_total{status="failed"}', values: 0+1000x60 }
      - { series: 'gate_builds_total{status="error"}', values: 0+1x60 }
      - { series: 'gate_queue_age_seconds{queue="go.fast-batch"}', values: 900x60 }
      - { series: 'gate_refusals_total{reason="queue_full"}', values: 0+600x60 }
    promql_expr_test:
      - { expr: ALERTS, eval_time: 60m, exp_samples: [] }

  - name: nothing is scraped
    interval: 1m
    input_series:
      - { series: up, values: 0x60 }
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 60m
        exp_samples:
          - { labels: '{alertname="GateNoAPI"}', value: 1 }
          - { labels: '{alertname="GateNoWorker"}', value: 1 }

  - name: Redis is away
    interval: 1m
    input_series:
      - { series: gate_redis_up, values: 0x60 }
      - { series: gate_redis_accepting, values: 0x60 }
      - { series: gate_worker_ready, values: 1x60 }
    promql_expr_test:
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - { labels: '{alertname="GateRedisAway"}', value: 1 }

  - name: every other fault
    interval: 1m
    input_series:
      - { series: gate_redis_up, values: 1x60 }
      - { series: gate_redis_accepting, values: 0x60 }
      - { series: 'gate_worker_ready{instance="a"}', values: 1x60 }
      - { series: 'gate_worker_ready{instance="b"}', values: 0x60 }
      - { series: gate_redis_used_bytes, values: 90x60 }
      - { series: gate_redis_max_bytes, values: 100x60 }
      - { series: 'gate_builds_total{status="passed"}', values: 0+10x60 }
      - { series: 'gate_builds_total{status="error"}', values: 0+1x60 }
      - { series: 'gate_queue_age_seconds{queue="dotnet.fast"}', values: 90x60 }
      - { series: 'gate_tenant_stored_bytes{tenant="a"}', values: 95x60 }
      - { series: 'gate_tenant_max_stored_bytes{tenant="a"}', values: 100x60 }
      - { series: gate_in_flight_bytes, values: 80x60 }
      - { series: gate_in_flight_max_bytes, values: 100x60 }
      - { series: 'gate_refusals_total{reason="unauthenticated"}', values: 0+600x60 }
      - { series: 'gate_webhook_attempts_total{result="failed"}', values: 0+5x60 }
    promql_expr_test:
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - { labels: '{alertname="GateNotAccepting"}', value: 1 }
          - { labels: '{alertname="GateWorkerNotReady"}', value: 1 }
          - { labels: '{alertname="GateFaults"}', value: 1 }
          - { labels: '{alertname="GateQueueSlow"}', value: 1 }
          - { labels: '{alertname="GateRedisNearlyFull"}', value: 1 }
          - { labels: '{alertname="GateTenantNearlyFull"}', value: 1 }
          - { labels: '{alertname="GateMemoryBudgetInUse"}', value: 1 }
          - { labels: '{alertname="GateTokensRefused"}', value: 1 }
          - { labels: '{alertname="GateWebhooksFailing"}', value: 1 }
