# For `promtool test rules`: the alerts with the values of everything.yaml, released as capi-status in the namespace platform.
rule_files: [rules.json]
tests:
  - name: each team has its own alert, which lasts through a change of cause
    interval: 1m
    input_series:
      - series: >-
          capi_status_cluster_state{service_namespace="platform", service="capi-status", namespace="a", name="prod",
          state="STUCK", activity="DELETION", cause="DRAIN", label_team="red", label_example_com_cost_center="7"}
        values: 1 1 1 stale
      - series: >-
          capi_status_cluster_state{service_namespace="platform", service="capi-status", namespace="a", name="prod",
          state="STUCK", activity="DELETION", cause="PAUSED", label_team="red", label_example_com_cost_center="7"}
        values: _x3 1x10
      - series: >-
          capi_status_cluster_state{service_namespace="platform", service="capi-status", namespace="b", name="prod",
          state="STUCK", activity="DELETION", cause="ORPHANED", label_team="blue"}
        values: _x2 1x10
      - series: >-
          capi_status_cluster_state{service_namespace="platform", service="capi-status", namespace="c",
          state="STUCK", activity="DELETION", cause="FOREIGN_FINALIZER"}
        values: _x2 1x10
      - series: >-
          capi_status_cluster_state{service_namespace="platform", service="capi-status", namespace="d", name="prod",
          state="WAITING", activity="DELETION", cause="DRAIN"}
        values: 1x10
      - series: >-
          capi_status_cluster_state{service_namespace="other", service="capi-status", namespace="e", name="prod",
          state="STUCK", activity="DELETION", cause="DRAIN"}
        values: 1x10
    alert_rule_test:
      - alertname: ClusterAPIDeletionStuck
        eval_time: 5m
        exp_alerts:
          - &red
            exp_labels:
              { namespace: a, name: prod, label_team: red, label_example_com_cost_center: "7", service: capi-status, severity: warning }
            exp_annotations:
              summary: "A deletion is stuck in cluster a/prod: PAUSED"
              description: "For the blockers and the way out, run: capi-status why prod -n a"
              runbook_url: &runbook https://runbooks.example.com/ClusterAPIDeletionStuck
      - alertname: ClusterAPIDeletionStuck
        eval_time: 7m
        exp_alerts:
          - *red
          - exp_labels: { namespace: b, name: prod, label_team: blue, service: capi-status, severity: warning }
            exp_annotations:
              summary: "A deletion is stuck in cluster b/prod: ORPHANED"
              description: "For the blockers and the way out, run: capi-status why prod -n b"
              runbook_url: *runbook
          - exp_labels: { namespace: c, service: capi-status, severity: warning }
            exp_annotations:
              summary: "A deletion is stuck in namespace c: FOREIGN_FINALIZER"
              description: "For the blockers and the way out, run: capi-status why -n c"
              runbook_url: *runbook

  - name: one alert is tuned, one is off, and the rest are as they were
    interval: 1m
    input_series:
      - series: >-
          capi_status_cluster_state{service_namespace="platform", service="capi-status", namespace="a", name="prod",
          state="STUCK", activity="CHANGE", cause="NODE_NOT_JOINED", label_team="red"}
        values: 1x70
      - series: capi_status_cluster_state{service_namespace="platform", service="capi-status", namespace="a", name="old", state="LEFTOVERS"}
        values: 1x70
      - series: capi_status_provider_healthy{service_namespace="platform", namespace="platform", service="capi-status"}
        values: 0x70
    alert_rule_test:
      - { alertname: ClusterAPIChangeStuck, eval_time: 19m }
      - alertname: ClusterAPIChangeStuck
        eval_time: 20m
        exp_alerts:
          - exp_labels: { namespace: a, name: prod, label_team: red, service: capi-status, severity: critical, page: "true" }
            exp_annotations:
              summary: "A creation, scaling, upgrade or repair is stuck in cluster a/prod: NODE_NOT_JOINED"
              description: "For the blockers and the way out, run: capi-status why prod -n a"
              runbook_url: https://runbooks.example.com/upgrades
              dashboard: https://grafana.example.com
      - alertname: ClusterAPILeftovers
        eval_time: 1h
        exp_alerts:
          - exp_labels: { namespace: a, name: old, service: capi-status, severity: warning }
            exp_annotations:
              summary: The cluster a/old is gone and has left objects behind
              description: "Its servers may still be running. To list what is left, run: capi-status why old -n a"
              runbook_url: https://runbooks.example.com/ClusterAPILeftovers
      - { alertname: ClusterAPIDeletionStuck, eval_time: 1h }
      - { alertname: ClusterAPIProviderUnhealthy, eval_time: 1h }
