# One machine's playpulse: `docker compose up --detach --scale worker=2`. See docs/live.md.
# Ports are on loopback only: Kafka here has no authentication, and ClickHouse a default password.
name: playpulse

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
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
    environment:
      CLICKHOUSE_USER: playpulse
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:-playpulse}
    ports:
      - 127.0.0.1:9000:9000
      - 127.0.0.1:8123:8123
    volumes:
      - clickhouse:/var/lib/clickhouse
    ulimits:
      nofile: 262144
    healthcheck:
      # By its name: while the image sets itself up, a server listens on loopback alone.
      test: [CMD, wget, --quiet, --spider, "http://clickhouse:8123/ping"]
      interval: 5s
      timeout: 5s
      start_period: 60s

  worker:
    build: .
    command: [worker]
    restart: unless-stopped
    # A worker takes at most 20 s to checkpoint and leave.
    stop_grace_period: 25s
    environment:
      PLAYPULSE_BROKER: kafka:19092
      PLAYPULSE_STORE: clickhouse://playpulse:${CLICKHOUSE_PASSWORD:-playpulse}@clickhouse:9000/playpulse
      PLAYPULSE_CONFIG: /etc/playpulse.toml
      PLAYPULSE_WEB_HOST: 0.0.0.0
      PLAYPULSE_WEB_PORT: 9464
    volumes:
      - ./deploy/playpulse.toml:/etc/playpulse.toml:ro
    depends_on:
      kafka:
        condition: service_healthy
      clickhouse:
        condition: service_healthy
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - import urllib.request as r; r.urlopen('http://127.0.0.1:9464/healthz')
      interval: 10s
      timeout: 5s
      start_period: 30s

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:9090/-/healthy"]
      interval: 10s
      timeout: 5s

volumes:
  kafka:
  clickhouse:
  prometheus:
