{{- if .Values.alerts.enabled -}}
{{- $ours := printf "namespace=%q, service=%q" .Release.Namespace (include "capi-status.name" .) -}}
{{- $labels := dict "severity" .Values.alerts.severity | toJson -}}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "capi-status.metadata" . | nindent 2 }}
    {{- with .Values.alerts.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  groups:
    - name: capi-status
      # Every replica reports the whole fleet, so no rule takes a sum.
      rules:
        - alert: ClusterAPIDeletionStuck
          expr: max by (namespace, service) (capi_status_deletions{ {{- $ours }}, state="STUCK"}) > 0
          for: 5m
          labels: {{ $labels }}
          annotations:
            summary: {{ quote "Stuck Cluster API deletions: {{ $value }}" }}
            description: "For the blockers and the way out, run: capi-status why -A"
        - alert: ClusterAPIChangeStuck
          expr: max by (namespace, service) (capi_status_reconciliations{ {{- $ours }}, state="STUCK"}) > 0
          for: 5m
          labels: {{ $labels }}
          annotations:
            summary: {{ quote "Stuck creations, scalings, upgrades or repairs of clusters: {{ $value }}" }}
            description: "For the blockers and the way out, run: capi-status why -A"
        - alert: ClusterAPIProviderUnhealthy
          expr: min by (namespace, service, provider) (capi_status_provider_healthy{ {{- $ours -}} }) == 0
          for: 10m
          labels: {{ $labels }}
          annotations:
            summary: {{ quote "The provider {{ $labels.provider }} is unhealthy" }}
            description: "For its Deployments and the clusters that it holds up, run: capi-status providers"
        - alert: CapiStatusWatchStale
          expr: max by (namespace, service, group, kind) (capi_status_watch_stale_seconds{ {{- $ours -}} }) > 300
          labels: {{ $labels }}
          annotations:
            summary: {{ quote "capi-status has not seen {{ $labels.kind }} for {{ $value | humanizeDuration }}" }}
            description: Answers about this kind are old or unknown. The log has the cause and the fix.
        - alert: CapiStatusCannotTell
          expr: absent(capi_status_deletions{ {{- $ours -}} })
          for: 15m
          labels: {{ $labels }}
          annotations:
            summary: No replica of capi-status reports on deletions
            description: It is down, not scraped, or cannot list Clusters, so a stuck deletion would raise no alert.
{{- end }}
