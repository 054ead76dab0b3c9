# The provider ignores an infrastructure cluster that is managed-by another tool. One keeps that tool's finalizer; the
# other was annotated late and keeps the provider's.
apiVersion: capi-status.test/v1
kind: Expectation
now: "2026-03-04T11:30:00Z"
deletions:
  - target: Cluster/prod
    state: STUCK
    blockers: [GCPCluster/prod FOREIGN_FINALIZER]
    upcoming: []
    mentions: [infra.example.com/teardown]
  - target: Cluster/staging
    state: STUCK
    blockers: [GCPCluster/staging CONTROLLER_UNAVAILABLE]
    upcoming: []
    mentions: [managed-by]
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
  annotations: {cluster.x-k8s.io/managed-by: terraform}
  deletionTimestamp: "2026-03-04T10:01:00Z"
  finalizers: [infra.example.com/teardown]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: prod}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: Cluster
metadata: {name: staging, namespace: team, deletionTimestamp: "2026-03-04T10:00:00Z", finalizers: [cluster.cluster.x-k8s.io]}
spec: {infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: GCPCluster, name: staging}}
status:
  conditions:
    - {type: Deleting, status: "True", reason: WaitingForInfrastructureDeletion, lastTransitionTime: "2026-03-04T10:00:00Z"}
---
apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPCluster
metadata:
  name: staging
  namespace: team
  labels: {cluster.x-k8s.io/cluster-name: staging}
  annotations: {cluster.x-k8s.io/managed-by: terraform}
  deletionTimestamp: "2026-03-04T10:01:00Z"
  finalizers: [gcpcluster.infrastructure.cluster.x-k8s.io]
  ownerReferences: [{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, name: staging}]
