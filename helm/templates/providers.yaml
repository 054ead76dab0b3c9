{{- if .Values.providers -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "capi-status.metadata" . | nindent 2 }}
data:
  providers.yaml: |
    {{- toYaml .Values.providers | nindent 4 }}
{{- end }}
