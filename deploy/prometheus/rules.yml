groups:
  - name: playpulse-worker
    rules:
      - alert: NoPartitionIsRun
        expr: (sum(playpulse_partitions) or vector(0)) == 0
        for: 2m
        annotations:
          summary: No worker is processing events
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
