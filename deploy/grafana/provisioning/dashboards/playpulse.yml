apiVersion: 1

providers:
  - name: playpulse
    folder: playpulse
    type: file
    options:
      path: /etc/grafana/dashboards
