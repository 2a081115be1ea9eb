# For the Compose stack. Elsewhere, take rules.yml and the external label.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
  external_labels:
    topicd_url: http://localhost:9747

rule_files: [rules.yml]

alerting:
  alertmanagers:
    - static_configs: [{ targets: ["alertmanager:9093"] }]

scrape_configs:
  - job_name: topicd
    static_configs: [{ targets: ["topicd:9747"] }]
  - job_name: disk
    static_configs: [{ targets: ["disk:9100"] }]
