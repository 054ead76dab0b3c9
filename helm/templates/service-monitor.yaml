{{- if .Values.serviceMonitor.enabled -}}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "capi-status.metadata" . | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  selector:
    matchLabels:
      {{- include "capi-status.selector" . | nindent 6 }}
  endpoints:
    - port: {{ include "capi-status.scheme" . }}
      scheme: {{ include "capi-status.scheme" . }}
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      {{- with .Values.tls.secretName }}
      tlsConfig:
        serverName: {{ include "capi-status.host" $ }}
        ca:
          secret: { name: {{ quote . }}, key: ca.crt }
      {{- end }}
{{- end }}
