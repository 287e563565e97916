# One machine's playpulse: `docker compose up --detach`. See docs/running/deploy.md.
# Ports are on loopback only: nothing here speaks TLS, and Kafka and Prometheus ask for no password.
name: playpulse

# Docker keeps a container's output for ever, unless it is told not to.
x-logging: &logging
  driver: json-file
  options:
    max-size: 10m
    max-file: "3"

x-playpulse: &playpulse
  build: .
  restart: unless-stopped
  logging: *logging
  volumes:
    - ./deploy/playpulse.toml:/etc/playpulse.toml:ro
  depends_on:
    kafka:
      condition: service_healthy
    clickhouse:
      condition: service_healthy

x-settings: &settings
  PLAYPULSE_BROKER: kafka:19092
  PLAYPULSE_STORE: clickhouse://playpulse:${CLICKHOUSE_PASSWORD:-}@clickhouse:9000/playpulse
  PLAYPULSE_CONFIG: /etc/playpulse.toml
  PLAYPULSE_WEB_HOST: 0.0.0.0

x-checks: &checks
  interval: 10s
  timeout: 5s
  start_period: 30s

services:
  kafka:
    image: apache/kafka:4.2.2
    restart: unless-stopped
    logging: *logging
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: COMPOSE
      KAFKA_LISTENERS: COMPOSE://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: COMPOSE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: COMPOSE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      # A topic that a producer created by accident would lack LogAppendTime.
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    ports:
      - 127.0.0.1:9092:9092
    volumes:
      - kafka:/var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:19092", --list]
      interval: 15s
      timeout: 15s
      start_period: 60s

  clickhouse:
    image: clickhouse/clickhouse-server:26.11.2.4
    restart: unless-stopped
    logging: *logging
    environment:
      CLICKHOUSE_USER: playpulse
      CLICKHOUSE_PASSWORD: &password ${CLICKHOUSE_PASSWORD:?put it in .env as docs/running/deploy.md shows}
    ports:
      - 127.0.0.1:9000:9000
      - 127.0.0.1:8123:8123
    volumes:
      - clickhouse:/var/lib/clickhouse
      - ./deploy/clickhouse/grafana.xml:/etc/clickhouse-server/users.d/grafana.xml:ro
      - ./deploy/clickhouse-logs.xml:/etc/clickhouse-server/config.d/logs.xml:ro
    ulimits:
      nofile: 262144
    healthcheck:
      # By its name: while the image sets itself up, a server listens on loopback alone.
      test: [CMD, wget, --quiet, --spider, "http://clickhouse:8123/ping"]
      interval: 5s
      timeout: 5s
      start_period: 60s

  worker:
    <<: *playpulse
    command: [worker, --processes, "${WORKER_PROCESSES:-2}"]
    # A worker takes at most 22 s to checkpoint and leave.
    stop_grace_period: 25s
    environment:
      <<: *settings
      PLAYPULSE_WEB_PORT: 9464
    env_file:
      - path: deploy/webhooks.env
        required: false
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/healthz')"]

  collector:
    <<: *playpulse
    command: [collect]
    # It answers the requests in hand first.
    stop_grace_period: 40s
    environment:
      <<: *settings
      PLAYPULSE_WEB_PORT: 8060
      PLAYPULSE_COLLECTOR_API_KEYS: ${COLLECTOR_KEYS:?put it in .env as docs/running/deploy.md shows}
    ports:
      - 127.0.0.1:8060:8060
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8060/healthz')"]

  dashboard:
    <<: *playpulse
    command: [dashboard]
    environment:
      <<: *settings
      PLAYPULSE_WEB_PORT: 8050
      PLAYPULSE_WEB_PASSWORD: &login ${DASHBOARD_PASSWORD:?put it in .env as docs/running/deploy.md shows}
      PLAYPULSE_WEB_TOKENS: ${DASHBOARD_TOKENS:-}
    ports:
      - 127.0.0.1:8050:8050
    healthcheck:
      <<: *checks
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8050/healthz')"]

  refit:
    <<: *playpulse
    command: [cluster, --every, "360"]
    environment: *settings

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    logging: *logging
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *checks
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:9090/-/healthy"]

  grafana:
    image: grafana/grafana:13.2.5
    restart: unless-stopped
    logging: *logging
    environment:
      GF_SECURITY_ADMIN_PASSWORD: *login
      GF_PLUGINS_PREINSTALL_SYNC: grafana-clickhouse-datasource@4.23.4
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      CLICKHOUSE_PASSWORD: *password
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    healthcheck:
      <<: *checks
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:3000/api/health"]

volumes:
  kafka:
  clickhouse:
  prometheus:
  grafana:
