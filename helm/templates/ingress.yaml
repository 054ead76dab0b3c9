{{- if .Values.ingress.enabled -}}
{{- $protocol := dict "nginx.ingress.kubernetes.io/backend-protocol" (include "capi-status.scheme" . | upper) -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "capi-status.metadata" . | nindent 2 }}
  annotations:
    {{- mergeOverwrite $protocol (.Values.ingress.annotations | default dict) | toYaml | nindent 4 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecretName }}
  tls:
    - secretName: {{ quote . }}
      hosts: [{{ quote $.Values.ingress.host }}]
  {{- end }}
  rules:
    - host: {{ quote .Values.ingress.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "capi-status.name" . }}
                port:
                  number: {{ .Values.service.port }}
{{- end }}
