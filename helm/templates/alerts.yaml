{{- if .Values.alerts.enabled -}}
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
      rules:
        {{- $rules := list }}
        {{- range include "capi-status.alerts" . | fromYamlArray }}
        {{- $own := get ($.Values.alerts.rules | default dict) .alert | default dict }}
        {{- if dig "enabled" true $own }}
        {{- $rule := mergeOverwrite . (dict "labels" (dict "severity" ($own.severity | default $.Values.alerts.severity))) }}
        {{- with $own.runbookUrl | default $.Values.alerts.runbookUrl }}
        {{- $_ := set $rule.annotations "runbook_url" (replace "{alert}" $rule.alert .) }}
        {{- end }}
        {{- $rules = append $rules (mergeOverwrite $rule (pick $own "for" "labels" "annotations")) }}
        {{- end }}
        {{- end }}
        {{- toYaml $rules | nindent 8 }}
{{- end }}
