{{- $scheme := include "capi-status.scheme" . -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "capi-status.metadata" . | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "capi-status.selector" . | nindent 4 }}
  ports:
    - name: {{ $scheme }}
      appProtocol: {{ $scheme }}
      port: {{ .Values.service.port }}
      targetPort: {{ $scheme }}
