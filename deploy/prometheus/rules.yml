groups:
  - name: playpulse-worker
    rules:
      - alert: NoPartitionIsRun
        expr: (sum(playpulse_partitions) or vector(0)) == 0
        for: 2m
        annotations:
          summary: No worker is processing events
      - alert: NoPeopleStageIsRun
        expr: (sum(playpulse_people_stage) or vector(0)) == 0
        for: 2m
        annotations:
          summary: No worker runs the people stage, so no scores or alerts arise
      - alert: WorkerFallsBehind
        expr: max by (partition) (playpulse_delay_seconds) > 60
        for: 5m
        annotations:
          summary: Partition {{ $labels.partition }} is over a minute behind
      - alert: InsertsFail
        expr: sum(rate(playpulse_insert_failures_total[1m])) > 0
        for: 2m
        annotations:
          summary: ClickHouse takes no rows, so no checkpoint is made
      - alert: ManyDeadLetters
        expr: >
          sum(rate(playpulse_records_total{outcome="rejected"}[10m]))
          / sum(rate(playpulse_records_total{outcome!="forwarded"}[10m])) > 0.01
        for: 10m
        annotations:
          summary: Over 1% of records are rejected; the table dead_letters says why
      - alert: WorkerIsStalled
        expr: playpulse_stalled_seconds > 60
        annotations:
          summary: "{{ $labels.instance }} has made no progress for a minute; its /healthz says where"
      - alert: ProcessDoesNotAnswer
        expr: playpulse_process_up == 0
        for: 2m
        annotations:
          summary: Process {{ $labels.process }} of {{ $labels.instance }} does not answer
      - alert: KafkaFails
        expr: sum(increase(playpulse_kafka_failures_total[10m])) > 10
        annotations:
          summary: Partitions keep losing Kafka and loading their state again
      - alert: EngineFails
        expr: increase(playpulse_engine_failures_total[10m]) > 0
        annotations:
          summary: "{{ $labels.instance }} left out a record or a timer; its log has the traceback"

  - name: playpulse-alerts
    rules:
      - alert: AlertsArePaused
        expr: max(playpulse_alerts_paused) == 1
        for: 1h
        annotations:
          summary: The kill switch has been on for an hour; `playpulse alerts status` says why
      - alert: AlertsExpireInABacklog
        expr: sum(increase(playpulse_alerts_total{outcome="expired"}[10m])) > 0
        annotations:
          summary: Events are processed too late for their alerts to be sent
      - alert: EndpointFails
        expr: >
          sum by (endpoint) (rate(playpulse_webhook_requests_total{outcome="failed"}[10m]))
          / sum by (endpoint) (rate(playpulse_webhook_requests_total[10m])) > 0.5
        for: 15m
        annotations:
          summary: Most requests to the endpoint {{ $labels.endpoint }} fail
      - alert: AlertsAreNotDelivered
        expr: sum by (endpoint) (increase(playpulse_deliveries_total{status=~"failed|expired"}[10m])) > 0
        annotations:
          summary: Alerts for {{ $labels.endpoint }} were given up; the table deliveries says why
