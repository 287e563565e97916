# For `promtool test rules`. Each rule is quiet at one time, and fires at a later one.
rule_files:
  - ../../deploy/prometheus/rules.yml

tests:
  - interval: 30s
    input_series:
      - series: playpulse_partitions
        values: 4x20 stale
    alert_rule_test:
      - {alertname: NoPartitionIsRun, eval_time: 12m}
      - alertname: NoPartitionIsRun
        eval_time: 14m
        exp_alerts:
          - exp_annotations:
              summary: No worker is processing events

  - interval: 30s
    input_series:
      - series: playpulse_people_stage{instance="a"}
        values: 1x20 0x20
      - series: playpulse_people_stage{instance="b"}
        values: 0x41
    alert_rule_test:
      - {alertname: NoPeopleStageIsRun, eval_time: 12m}
      - alertname: NoPeopleStageIsRun
        eval_time: 14m
        exp_alerts:
          - exp_annotations:
              summary: No worker runs the people stage, so no scores or alerts arise

  - interval: 30s
    input_series:
      - series: playpulse_delay_seconds{partition="0"}
        values: 59x40
      - series: playpulse_delay_seconds{partition="1"}
        values: 1x19 90x20
    alert_rule_test:
      - {alertname: WorkerFallsBehind, eval_time: 14m}
      - alertname: WorkerFallsBehind
        eval_time: 16m
        exp_alerts:
          - exp_labels: {partition: "1"}
            exp_annotations:
              summary: Partition 1 is over a minute behind

  - interval: 30s
    input_series:
      - series: playpulse_insert_failures_total
        values: 0x20 1+1x20
    alert_rule_test:
      - {alertname: InsertsFail, eval_time: 11m}
      - alertname: InsertsFail
        eval_time: 14m
        exp_alerts:
          - exp_annotations:
              summary: ClickHouse takes no rows, so no checkpoint is made

  - interval: 30s
    input_series:
      - series: playpulse_records_total{outcome="accepted"}
        values: 0+1000x120
      - series: playpulse_records_total{outcome="rejected"}
        values: 0+5x60 350+50x59
    alert_rule_test:
      - {alertname: ManyDeadLetters, eval_time: 30m}
      - alertname: ManyDeadLetters
        eval_time: 50m
        exp_alerts:
          - exp_annotations:
              summary: Over 1% of records are rejected; the table dead_letters says why

  - interval: 30s
    input_series:
      - series: playpulse_stalled_seconds{instance="w1"}
        values: 3x10 30+30x4
    alert_rule_test:
      - {alertname: WorkerIsStalled, eval_time: 5m}
      - alertname: WorkerIsStalled
        eval_time: 7m
        exp_alerts:
          - exp_labels: {instance: "w1"}
            exp_annotations:
              summary: w1 has made no progress for a minute; its /healthz says where

  - interval: 30s
    input_series:
      - series: playpulse_process_up{instance="w1", process="1"}
        values: 0x2 1x20
      - series: playpulse_process_up{instance="w1", process="2"}
        values: 1x9 0x13
    alert_rule_test:
      - {alertname: ProcessDoesNotAnswer, eval_time: 6m}
      - alertname: ProcessDoesNotAnswer
        eval_time: 8m
        exp_alerts:
          - exp_labels: {instance: "w1", process: "2"}
            exp_annotations:
              summary: Process 2 of w1 does not answer

  - interval: 30s
    input_series:
      - series: playpulse_kafka_failures_total
        values: 0x5 4x40 6+2x20
    alert_rule_test:
      - {alertname: KafkaFails, eval_time: 10m}
      - alertname: KafkaFails
        eval_time: 30m
        exp_alerts:
          - exp_annotations:
              summary: Partitions keep losing Kafka and loading their state again

  - interval: 30s
    input_series:
      - series: playpulse_engine_failures_total{instance="w1"}
        values: 0x20 1x10
    alert_rule_test:
      - {alertname: EngineFails, eval_time: 9m}
      - alertname: EngineFails
        eval_time: 12m
        exp_alerts:
          - exp_labels: {instance: "w1"}
            exp_annotations:
              summary: w1 left out a record or a timer; its log has the traceback

  - interval: 30s
    input_series:
      - series: playpulse_alerts_paused
        values: 0x9 1x150
    alert_rule_test:
      - {alertname: AlertsArePaused, eval_time: 60m}
      - alertname: AlertsArePaused
        eval_time: 70m
        exp_alerts:
          - exp_annotations:
              summary: The kill switch has been on for an hour; `playpulse alerts status` says why

  - interval: 30s
    input_series:
      - series: playpulse_alerts_total{outcome="paused"}
        values: 0+1x30
      - series: playpulse_alerts_total{outcome="expired"}
        values: 0x20 3x10
    alert_rule_test:
      - {alertname: AlertsExpireInABacklog, eval_time: 9m}
      - alertname: AlertsExpireInABacklog
        eval_time: 12m
        exp_alerts:
          - exp_annotations:
              summary: Events are processed too late for their alerts to be sent

  - interval: 30s
    input_series:
      - series: playpulse_webhook_requests_total{endpoint="game",outcome="ok"}
        values: 0+9x40 360x80
      - series: playpulse_webhook_requests_total{endpoint="game",outcome="failed"}
        values: 0+1x120
    alert_rule_test:
      - {alertname: EndpointFails, eval_time: 30m}
      - alertname: EndpointFails
        eval_time: 50m
        exp_alerts:
          - exp_labels: {endpoint: "game"}
            exp_annotations:
              summary: Most requests to the endpoint game fail

  - interval: 30s
    input_series:
      - series: playpulse_deliveries_total{endpoint="game",status="delivered"}
        values: 0+1x30
      - series: playpulse_deliveries_total{endpoint="game",status="failed"}
        values: 0x20 1x10
    alert_rule_test:
      - {alertname: AlertsAreNotDelivered, eval_time: 9m}
      - alertname: AlertsAreNotDelivered
        eval_time: 12m
        exp_alerts:
          - exp_labels: {endpoint: "game"}
            exp_annotations:
              summary: Alerts for game were given up; the table deliveries says why
