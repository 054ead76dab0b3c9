# Deleting the Namespace removed the credential before the GCPCluster could use it, and it cannot be put back there.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - target: Cluster/prod
    state: STUCK
    blockers: [GCPCluster/prod MISSING_REFERENCE]
    upcoming: []
    mentions: [gcp-key]
    details: [terminating]
---
apiVersion: v1
kind: Namespace
metadata: {name: team, deletionTimestamp: "2026-03-04T10:00:00Z"}
spec: {finalizers: [kubernetes]}
status: {phase: Terminating}
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: prod, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPCluster, name: prod}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPCluster
metadata:
  name: prod
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: prod}
  deletionTimestamp: "2026-03-04T10:00:00Z"
  finalizers: [gcpcluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
spec: {credentialsRef: {name: gcp-key, namespace: team}}
---
apiVersion: v1
kind: Secret
metadata: {name: backup-key, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [backup.example.com/in-use]}
