{{- if .Values.ingress.enabled -}}
{{- if not (or .Values.ingress.tlsSecretName .Values.ingress.tlsEndsElsewhere) -}}
{{- fail "The Ingress has no TLS, so callers' tokens would travel in the clear. Set ingress.tlsSecretName, or set ingress.tlsEndsElsewhere=true if a load balancer or the ingress controller's own certificate provides it." -}}
{{- end -}}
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
