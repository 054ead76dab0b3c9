{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "capi-status.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "capi-status.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  ingress:
    - ports:
        - port: 8080
      from:
        {{- toYaml .Values.networkPolicy.from | nindent 8 }}
    - ports:
        - port: 8081
      from:
        {{- .Values.networkPolicy.metricsFrom | default .Values.networkPolicy.from | toYaml | nindent 8 }}
  {{- with .Values.networkPolicy.egress }}
  egress:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
