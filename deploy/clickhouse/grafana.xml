<!-- Grafana runs any SQL that its users type, so its user can only read the store. -->
<clickhouse>
  <profiles>
    <grafana>
      <!-- Not 1, since Grafana sets a time limit on each query. -->
      <readonly>2</readonly>
    </grafana>
  </profiles>
  <users>
    <grafana>
      <password from_env="CLICKHOUSE_PASSWORD"/>
      <networks><ip>::/0</ip></networks>
      <profile>grafana</profile>
      <grants><query>GRANT SELECT ON playpulse.*</query></grants>
    </grafana>
  </users>
</clickhouse>
