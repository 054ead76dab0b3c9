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
    # A port of the Pods that the Service does not have.
    - targetPort: admin
      path: /metrics
      interval: {{ .Values.serviceMonitor.interval }}
      # A cluster's series keeps the cluster's namespace, so ours needs a second label.
      honorLabels: true
      relabelings:
        - action: replace
          targetLabel: service_namespace
          replacement: {{ .Release.Namespace | quote }}
{{- end }}
