{{- define "capi-status.args" -}}
- serve
- {{ printf "--listen=%s:8080" .Values.listenHost | quote }}
- {{ printf "--admin-listen=%s:8081" .Values.listenHost | quote }}
- --auth={{ .Values.auth.mode }}
- --stuck-after={{ .Values.stuckAfter }}
{{- range .Values.namespaces }}
- --namespace={{ . }}
{{- end }}
{{- if .Values.namespacedOnly }}
- --namespaced-only
{{- end }}
{{- if not .Values.credentialChecks }}
- --no-credential-checks
{{- end }}
{{- if .Values.inspectWorkloads }}
- --inspect-workloads
{{- end }}
{{- if .Values.readLogsIn }}
- --read-logs
{{- end }}
{{- if .Values.clusterMetrics }}
- --cluster-metrics
{{- end }}
{{- range .Values.metricsLabels }}
- --metrics-label={{ . }}
{{- end }}
{{- if .Values.providers }}
- --providers=/etc/capi-status/providers/providers.yaml
{{- end }}
{{- if .Values.tls.secretName }}
- --tls-cert=/etc/capi-status/tls/tls.crt
- --tls-key=/etc/capi-status/tls/tls.key
{{- end }}
{{- range .Values.auth.audiences }}
- {{ print "--audience=" . | quote }}
{{- end }}
{{- range .Values.auth.corsOrigins }}
- {{ print "--cors-origin=" . | quote }}
{{- end }}
{{- if eq .Values.auth.mode "none" }}
{{- $service := include "capi-status.host" . }}
{{- $hosts := list (include "capi-status.name" .) (trimSuffix ".svc" $service) $service (print $service ".cluster.local") .Values.ingress.host }}
{{- range concat $hosts .Values.httpRoute.hostnames .Values.auth.allowedHosts | compact | uniq }}
- {{ print "--allow-host=" . | quote }}
{{- end }}
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}
