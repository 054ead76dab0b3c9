{{/* A Role in each of .namespaces, or a ClusterRole if there are none. With .bound, the service gets it. */}}
{{- define "capi-status.role" -}}
{{- $name := printf "%s:%s" (include "capi-status.rolePrefix" .root) .name }}
{{- range .namespaces | default (list "") }}
{{- $kind := empty . | ternary "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with . }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "capi-status.labels" $.root | nindent 4 }}
rules:
  {{- include (print "capi-status.rules." $.name) $.root | nindent 2 }}
{{- if $.bound }}
{{ include "capi-status.binding" (dict "root" $.root "name" $name "namespace" . "kind" $kind "role" $name) }}
{{- end }}
{{- end }}
{{- end }}

{{- define "capi-status.binding" -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ .kind }}Binding
metadata:
  name: {{ .name }}
  {{- with .namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels:
    {{- include "capi-status.labels" .root | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .kind }}
  name: {{ .role }}
subjects:
  - kind: ServiceAccount
    name: {{ include "capi-status.name" .root }}
    namespace: {{ .root.Release.Namespace | quote }}
{{- end }}

{{- define "capi-status.rules.read" -}}
{{- $groups := concat (.Files.Get "api-groups.yaml" | fromYamlArray) .Values.extraApiGroups }}
{{- range .Values.providers }}
{{- range .kinds }}
{{- $groups = append $groups .group }}
{{- end }}
{{- end -}}
- apiGroups:
    {{- $groups | uniq | toYaml | nindent 4 }}
  resources: ["*"]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [list, watch]
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [list]
{{- if not .Values.namespacedOnly }}
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch]
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get, list, watch]
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  verbs: [list, watch]
{{- if eq .Values.auth.mode "kubernetes" }}
- apiGroups: [rbac.authorization.k8s.io]
  resources: [rolebindings]
  verbs: [list]
{{- end }}
{{- end }}
{{- end }}

{{- define "capi-status.rules.secrets" -}}
- apiGroups: [""]
  resources: [secrets]
  verbs: [get]
{{- end }}

{{- define "capi-status.rules.logs" -}}
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
{{- end }}

{{/* What is gone or left over belongs to no Cluster any more, so waiting for it takes `list`. */}}
{{- define "capi-status.rules.wait" -}}
- apiGroups: [cluster.x-k8s.io]
  resources: [clusters]
  verbs: [get, list]
{{- end }}
