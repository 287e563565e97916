apiVersion: 1

datasources:
  - name: playpulse store
    uid: playpulse-store
    type: grafana-clickhouse-datasource
    jsonData:
      host: clickhouse
      port: 9000
      protocol: native
      username: grafana
      defaultDatabase: playpulse
    secureJsonData:
      password: $CLICKHOUSE_PASSWORD

  - name: playpulse metrics
    uid: playpulse-metrics
    type: prometheus
    access: proxy
    url: http://prometheus:9090
    jsonData:
      timeInterval: 10s
