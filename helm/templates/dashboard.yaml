{{- if (.Values.dashboard).enabled -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "capi-status.name" . }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "capi-status.labels" . | fromYaml) .Values.dashboard.labels | toYaml | nindent 4 }}
data:
  capi-status.json: |
    {{- .Files.Get "dashboard.json" | nindent 4 }}
{{- end }}
