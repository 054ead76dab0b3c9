{{/*
The alerts as they are before alerts.rules changes them. Text in backquotes is a template for Prometheus.
Every replica reports the whole fleet, so no rule takes a sum.
*/}}
{{- define "capi-status.alerts" -}}
{{- $ours := printf "namespace=%q, service=%q" .Release.Namespace (include "capi-status.name" .) }}
{{- if or .Values.clusterMetrics .Values.metricsLabels }}
{{- /* So that CapiStatusCannotTell also fires if a scrape lacks the label that the alerts for each cluster select by. */}}
{{- $ours = printf "%s, service_namespace=%q" $ours .Release.Namespace }}
{{ include "capi-status.alerts.eachCluster" . }}
{{- else }}
- alert: ClusterAPIDeletionStuck
  expr: max by (namespace, service) (capi_status_deletions{ {{- $ours }}, state="STUCK"}) > 0
  for: 5m
  annotations:
    summary: {{ quote `Stuck Cluster API deletions: {{ $value }}` }}
    description: "For the blockers and the way out, run: capi-status why -A"
- alert: ClusterAPIChangeStuck
  expr: max by (namespace, service) (capi_status_reconciliations{ {{- $ours }}, state="STUCK"}) > 0
  for: 5m
  annotations:
    summary: {{ quote `Stuck creations, scalings, upgrades or repairs of clusters: {{ $value }}` }}
    description: "For the blockers and the way out, run: capi-status why -A"
- alert: ClusterAPILeftovers
  expr: max by (namespace, service) (capi_status_clusters_with_leftovers{ {{- $ours -}} }) > 0
  for: 1h
  annotations:
    summary: {{ quote `Clusters that are gone and have left objects behind: {{ $value }}` }}
    description: "Their servers may still be running. To list what is left, run: capi-status why -A"
{{- end }}
- alert: ClusterAPIProviderUnhealthy
  expr: min by (namespace, service, provider) (capi_status_provider_healthy{ {{- $ours -}} }) == 0
  for: 10m
  annotations:
    summary: {{ quote `The provider {{ $labels.provider }} is unhealthy` }}
    description: "For its Deployments and the clusters that it holds up, run: capi-status providers"
{{- $logs := printf "kubectl -n %s logs deployment/%s" .Release.Namespace (include "capi-status.name" .) }}
- alert: CapiStatusWatchStale
  expr: max by (namespace, service, group, kind) (capi_status_watch_stale_seconds{ {{- $ours -}} }) > 0
  for: 5m
  annotations:
    summary: {{ quote `capi-status has not seen {{ $labels.kind }} for {{ $value | humanizeDuration }}` }}
    description: "Answers about this kind are old or unknown. For the cause and the fix, run: {{ $logs }}"
- alert: CapiStatusCannotTell
  expr: absent(capi_status_deletions{ {{- $ours -}} })
  for: 15m
  annotations:
    summary: No replica of capi-status reports on deletions
    description: "It is down, not scraped, or cannot list Clusters, so a stuck cluster would raise no alert. Run: {{ $logs }}"
{{- end }}

{{- define "capi-status.alerts.eachCluster" -}}
{{- $ours := printf "service_namespace=%q, service=%q" .Release.Namespace (include "capi-status.name" .) }}
{{- $by := "namespace, name, service" }}
{{- range .Values.metricsLabels }}
{{- $by = print $by ", label_" (regexReplaceAll "[-./]" . "_") }}
{{- end }}
{{- /* Deleting objects that belong to no cluster have a series without a name. */}}
{{- $where := `{{ with $labels.name }}cluster {{ $labels.namespace }}/{{ . }}{{ else }}namespace {{ $labels.namespace }}{{ end }}` }}
{{- $why := `capi-status why {{ with $labels.name }}{{ . }} {{ end }}-n {{ $labels.namespace }}` }}
{{- /* The cause is looked up for the text. As a label it would end the alert and start its wait again whenever it changed. */}}
{{- $cause := `{{ with printf "capi_status_cluster_state{namespace=%q, name=%q, state='STUCK'}" $labels.namespace $labels.name | query }}: {{ first . | label "cause" }}{{ end }}` }}
- alert: ClusterAPIDeletionStuck
  expr: max by ({{ $by }}) (capi_status_cluster_state{ {{- $ours }}, state="STUCK", activity="DELETION"})
  for: 5m
  annotations:
    summary: {{ print "A deletion is stuck in " $where $cause | quote }}
    description: {{ print "For the blockers and the way out, run: " $why | quote }}
- alert: ClusterAPIChangeStuck
  expr: max by ({{ $by }}) (capi_status_cluster_state{ {{- $ours }}, state="STUCK", activity="CHANGE"})
  for: 5m
  annotations:
    summary: {{ print "A creation, scaling, upgrade or repair is stuck in " $where $cause | quote }}
    description: {{ print "For the blockers and the way out, run: " $why | quote }}
- alert: ClusterAPILeftovers
  expr: max by (namespace, name, service) (capi_status_cluster_state{ {{- $ours }}, state="LEFTOVERS"})
  for: 1h
  annotations:
    summary: {{ print "The " $where " is gone and has left objects behind" | quote }}
    description: {{ print "Its servers may still be running. To list what is left, run: " $why | quote }}
{{- end }}
