# For `promtool test rules`: the alerts with the chart's defaults, released as capi-status in the namespace platform.
rule_files: [rules.json]
tests:
  - name: two replicas count once, after the wait, and another release is left out
    interval: 1m
    input_series:
      - series: capi_status_deletions{namespace="platform", service="capi-status", pod="a", state="STUCK"}
        values: 3x70
      - series: capi_status_deletions{namespace="platform", service="capi-status", pod="b", state="STUCK"}
        values: 3x70
      - series: capi_status_deletions{namespace="other", service="capi-status", state="STUCK"}
        values: 9x70
      - series: capi_status_reconciliations{namespace="platform", service="capi-status", state="STUCK"}
        values: 2x70
      - series: capi_status_clusters_with_leftovers{namespace="platform", service="capi-status"}
        values: 1x70
    alert_rule_test:
      - { alertname: ClusterAPIDeletionStuck, eval_time: 4m }
      - alertname: ClusterAPIDeletionStuck
        eval_time: 5m
        exp_alerts:
          - exp_labels: &ours { namespace: platform, service: capi-status, severity: warning }
            exp_annotations:
              summary: "Stuck Cluster API deletions: 3"
              description: "For the blockers and the way out, run: capi-status why -A"
      - alertname: ClusterAPIChangeStuck
        eval_time: 5m
        exp_alerts:
          - exp_labels: *ours
            exp_annotations:
              summary: "Stuck creations, scalings, upgrades or repairs of clusters: 2"
              description: "For the blockers and the way out, run: capi-status why -A"
      - { alertname: ClusterAPILeftovers, eval_time: 59m }
      - alertname: ClusterAPILeftovers
        eval_time: 1h
        exp_alerts:
          - exp_labels: *ours
            exp_annotations:
              summary: "Clusters that are gone and have left objects behind: 1"
              description: "Their servers may still be running. To list what is left, run: capi-status why -A"
      - { alertname: CapiStatusCannotTell, eval_time: 1h }

  - name: work that only waits, and a short outage, raise nothing
    interval: 1m
    input_series:
      - series: capi_status_deletions{namespace="platform", service="capi-status", state="STUCK"}
        values: 0x20
      - series: capi_status_deletions{namespace="platform", service="capi-status", state="WAITING"}
        values: 5x20
      - series: capi_status_reconciliations{namespace="platform", service="capi-status", state="WAITING"}
        values: 5x20
      - series: capi_status_watch_stale_seconds{namespace="platform", service="capi-status", kind="Machine"}
        values: 0x15 60+60x3
      - series: capi_status_provider_healthy{namespace="platform", service="capi-status", provider="aws"}
        values: 1x15 0x4
    promql_expr_test:
      - { expr: 'ALERTS{alertstate="firing"}', eval_time: 19m }

  - name: a provider is down, a kind is unseen, and nothing reports on deletions
    interval: 1m
    input_series:
      - series: capi_status_provider_healthy{namespace="platform", service="capi-status", provider="aws"}
        values: 0x20
      - series: capi_status_watch_stale_seconds{namespace="platform", service="capi-status", group="acme.example", kind="Rack"}
        values: 60+60x20
    alert_rule_test:
      - alertname: ClusterAPIProviderUnhealthy
        eval_time: 10m
        exp_alerts:
          - exp_labels: { <<: *ours, provider: aws }
            exp_annotations:
              summary: The provider aws is unhealthy
              description: "For its Deployments and the clusters that it holds up, run: capi-status providers"
      - alertname: CapiStatusWatchStale
        eval_time: 5m
        exp_alerts:
          - exp_labels: { <<: *ours, group: acme.example, kind: Rack }
            exp_annotations:
              summary: capi-status has not seen Rack for 6m 0s
              description: >-
                Answers about this kind are old or unknown. For the cause and the fix, run:
                kubectl -n platform logs deployment/capi-status
      - alertname: CapiStatusCannotTell
        eval_time: 15m
        exp_alerts:
          - exp_labels: *ours
            exp_annotations:
              summary: No replica of capi-status reports on deletions
              description: >-
                It is down, not scraped, or cannot list Clusters, so a stuck cluster would raise no alert. Run:
                kubectl -n platform logs deployment/capi-status
