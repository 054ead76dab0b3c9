apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "capi-status.metadata" . | nindent 2 }}

{{- /* A shard keeps the ClusterRole: RBAC cannot pick out a group's cluster-scoped kinds, such as identities. */}}
{{- $confined := ternary .Values.namespaces list .Values.namespacedOnly }}
{{ include "capi-status.role" (dict "root" . "name" "read" "namespaces" $confined "bound" true) }}
{{ include "capi-status.role" (dict "root" . "name" "wait" "namespaces" $confined) }}

{{- if or .Values.credentialChecks .Values.inspectWorkloads }}
{{- /* A kubeconfig lies beside its Cluster, but a credential may lie in its controller's namespace. */}}
{{- $namespaces := ternary $confined .Values.namespaces .Values.credentialChecks }}
{{ include "capi-status.role" (dict "root" . "name" "secrets" "namespaces" $namespaces "bound" true) }}
{{- end }}

{{- with .Values.readLogsIn }}
{{ include "capi-status.role" (dict "root" $ "name" "logs" "namespaces" . "bound" true) }}
{{- end }}

{{- if eq .Values.auth.mode "kubernetes" }}
{{- $name := print (include "capi-status.rolePrefix" .) ":review-access" }}
{{ include "capi-status.binding" (dict "root" . "name" $name "kind" "ClusterRole" "role" "system:auth-delegator") }}
{{- end }}
