apiVersion: 1
datasources:
  - name: Prometheus
    type: prometheus
    url: http://prometheus:9090
    isDefault: true
  - name: PostgreSQL
    type: grafana-postgresql-datasource
    url: postgres:5432
    user: reader
    jsonData: { database: topicd, sslmode: disable }
    secureJsonData: { password: $READER_PASSWORD }
