{{- define "capi-status.name" -}}
{{- ternary .Release.Name (printf "%s-capi-status" .Release.Name) (contains "capi-status" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "capi-status.selector" -}}
app.kubernetes.io/name: capi-status
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "capi-status.labels" -}}
{{ include "capi-status.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{/* It ends in the labels, so a template can add its own. */}}
{{- define "capi-status.metadata" -}}
name: {{ include "capi-status.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "capi-status.labels" . | nindent 2 }}
{{- end }}

{{- define "capi-status.scheme" -}}
{{ empty .Values.tls.secretName | ternary "http" "https" }}
{{- end }}

{{- define "capi-status.host" -}}
{{ include "capi-status.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{/* Releases of one name in different namespaces must not share roles. */}}
{{- define "capi-status.rolePrefix" -}}
{{ .Release.Namespace }}:{{ include "capi-status.name" . }}
{{- end }}
