global:
  scrape_interval: 10s
  evaluation_interval: 10s

rule_files:
  - rules.yml

scrape_configs:
  - job_name: playpulse-worker
    # Compose answers a service's name with the address of each of its containers.
    # One port has the metrics of all its processes, each with the label `process`.
    dns_sd_configs:
      - names: [worker]
        type: A
        port: 9464
        refresh_interval: 10s
