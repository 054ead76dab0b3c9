apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "capi-status.metadata" . | nindent 2 }}
spec:
  # Unlike minAvailable, this never blocks a drain for good, even with one replica.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "capi-status.selector" . | nindent 6 }}
