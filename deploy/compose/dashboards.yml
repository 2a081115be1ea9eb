apiVersion: 1
providers:
  - name: topicd
    options: { path: /etc/grafana/dashboards }
